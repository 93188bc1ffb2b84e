//! Headless Chromium, driven over its debugging pipe. Input goes in as a mouse's and a keyboard's would, and scripts only
//! scroll and read the page.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{LazyLock, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::Desk;

const PATIENCE: Duration = Duration::from_secs(120);
const OPTIONS: &str = "--headless --remote-debugging-pipe --no-first-run --disable-gpu \
    --disable-quic --disable-sync --disable-background-networking --disable-component-update --disable-dev-shm-usage \
    --disable-smooth-scrolling";
/// The protocol's pipes are descriptors 3 and 4. Chromium exits when they close, which is when the tests end.
const LAUNCH: &str = r#"profile=$(mktemp -d) || exit
    "$0" --user-data-dir="$profile" "$@" 3<&0 4>&1 </dev/null >/dev/null
    rm -rf "$profile""#;

static INSTALLED: LazyLock<Option<&str>> = LazyLock::new(|| {
    let is_installed = |name: &&str| Command::new(name).arg("--version").output().is_ok_and(|it| it.status.success());
    ["chromium", "chromium-browser", "google-chrome"].into_iter().find(is_installed)
});

/// Those that no test is using. Starting one takes longer than most tests.
static IDLE: Mutex<Vec<Chromium>> = Mutex::new(Vec::new());

pub type Point = (f64, f64);

struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    last_id: u64,
}

impl Chromium {
    fn start(name: &str) -> Chromium {
        let mut shell = Command::new("sh");
        shell.args(["-c", LAUNCH, name, "--host-resolver-rules=MAP * ~NOTFOUND"]).args(OPTIONS.split_whitespace());
        // SAFETY: `geteuid` has no preconditions.
        shell.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
        let mut process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            for message in output.split(0).map_while(Result::ok) {
                _ = sender.send(serde_json::from_slice(&message).unwrap_or_default());
            }
        });
        Chromium { process, messages, last_id: 0 }
    }

    /// Sends a request and returns its result. An error in the page's script fails the test.
    fn call(&mut self, mut request: Value) -> Value {
        self.last_id += 1;
        request["id"] = self.last_id.into();
        self.process.stdin.as_mut().unwrap().write_all(format!("{request}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("the browser answers");
            assert_ne!(message["method"], "Runtime.exceptionThrown", "{message:#}");
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{request}: {message}");
                return message["result"].take();
            }
        }
    }
}

/// One tab.
pub struct Browser {
    /// Taken only when the tab is dropped.
    chromium: Option<Chromium>,
    /// The protocol's names for the tab, and for the connection to it.
    target: Value,
    connection: Value,
}

impl Browser {
    /// Shows the desk's `r.html` in a wide window, or returns `None` if there is no Chromium.
    pub fn open(desk: &Desk) -> Option<Browser> {
        let Some(name) = *INSTALLED else {
            // Unlike `eprintln!`, this gets past the test harness.
            std::io::stderr().write_all(b"SKIPPED a browser test: no Chromium\n").unwrap();
            return None;
        };
        let idle = IDLE.lock().unwrap().pop();
        let mut chromium = idle.unwrap_or_else(|| Chromium::start(name));
        let create = json!({ "method": "Target.createTarget", "params": { "url": "about:blank" } });
        let target = chromium.call(create)["targetId"].take();
        let attach = json!({ "method": "Target.attachToTarget", "params": { "targetId": target, "flatten": true } });
        let connection = chromium.call(attach)["sessionId"].take();

        let mut browser = Browser { chromium: Some(chromium), target, connection };
        browser.call("Runtime.enable", json!({}));
        browser.call("Page.enable", json!({}));
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        browser.resize(1280);
        browser.load(desk);
        Some(browser)
    }

    pub fn load(&mut self, desk: &Desk) {
        let path = desk.folder.join("r.html");
        let url = format!("file://{}", path.to_str().unwrap().replace('%', "%25").replace('#', "%23"));
        self.call("Page.navigate", json!({ "url": url }));
        self.eval("document.readyState === 'complete' || new Promise(done => addEventListener('load', () => done()))");
        self.settle();
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let request = json!({ "sessionId": self.connection, "method": method, "params": params });
        self.chromium.as_mut().unwrap().call(request)
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer:#}");
        answer["result"]["value"].take()
    }

    /// Waits until the page has handled all input, and drawn the outcome.
    fn settle(&mut self) {
        self.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))");
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self.settle();
    }

    /// The value of a function for each visible element that matches.
    pub fn each(&mut self, selector: &str, function: &str) -> Vec<Value> {
        let all = format!("[...document.querySelectorAll({})].filter(it => it.checkVisibility())", json!(selector));
        serde_json::from_value(self.eval(&format!("{all}.map({function})"))).unwrap()
    }

    /// The text of each visible element that matches, with white space folded.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.each(selector, r"it => (it.innerText ?? it.textContent).replace(/\s+/g, ' ').trim()");
        texts.iter().map(|text| text.as_str().unwrap().to_owned()).collect()
    }

    /// The text of the first.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let texts = self.texts(selector);
        assert!(!texts.is_empty(), "nothing visible matches {selector}");
        texts[0].clone()
    }

    /// Scrolls to the first element that matches and has `text` in it, and returns its middle.
    pub fn locate(&mut self, selector: &str, text: &str) -> Point {
        let (selector, text) = (json!(selector), json!(text));
        let point = self.eval(&format!(
            "{{ const it = [...document.querySelectorAll({selector})].find(it => it.textContent.includes({text}));
                it.scrollIntoView({{ block: 'center' }});
                const box = it.getClientRects()[0];
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        self.settle();
        serde_json::from_value(point).unwrap()
    }

    fn mouse(&mut self, kind: &str, (x, y): Point, button: &str, buttons: u8) {
        let event = json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": 1 });
        self.call("Input.dispatchMouseEvent", event);
    }

    /// Returns the tooltip there, if any.
    pub fn point_at(&mut self, point: Point) -> Option<String> {
        self.mouse("mouseMoved", point, "none", 0);
        self.settle();
        self.texts("#tip").pop()
    }

    pub fn hover(&mut self, selector: &str, text: &str) -> String {
        let point = self.locate(selector, text);
        self.point_at(point).expect("a tooltip")
    }

    pub fn drag(&mut self, from: Point, to: Point) {
        self.mouse("mouseMoved", from, "none", 0);
        self.mouse("mousePressed", from, "left", 1);
        if to != from {
            self.mouse("mouseMoved", to, "left", 1);
        }
        self.mouse("mouseReleased", to, "left", 0);
        self.settle();
    }

    pub fn click(&mut self, selector: &str, text: &str) {
        let point = self.locate(selector, text);
        self.drag(point, point);
    }

    fn key(&mut self, key: &str, code: u8, text: &str) {
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event = json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "End" => (35, ""),
            "ArrowLeft" => (37, ""),
            "ArrowUp" => (38, ""),
            "ArrowRight" => (39, ""),
            "ArrowDown" => (40, ""),
            _ => panic!("no code for {key}"),
        };
        self.key(key, code, text);
        self.settle();
    }

    /// Presses Tab until the focus is on an element that matches.
    pub fn tab_to(&mut self, selector: &str) {
        for _ in 0..300 {
            self.key("Tab", 9, "");
            if self.eval(&format!("document.activeElement.matches({})", json!(selector))) == true {
                return self.settle();
            }
        }
        panic!("the Tab key does not reach {selector}");
    }

    /// Replaces what is in the search box of the element that matches.
    pub fn search(&mut self, selector: &str, text: &str) {
        self.click(&format!("{selector} [type=search]"), "");
        self.key("End", 35, "");
        for _ in 0..self.eval("document.activeElement.value.length").as_u64().unwrap() {
            self.key("Backspace", 8, "");
        }
        for letter in text.chars().map(String::from) {
            self.key(&letter, 0, &letter);
        }
        self.settle();
    }

    pub fn go_back(&mut self) {
        self.eval("new Promise(done => { addEventListener('popstate', () => done()); history.back(); })");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let mut chromium = self.chromium.take().unwrap();
        if !thread::panicking() {
            chromium.call(json!({ "method": "Target.closeTarget", "params": { "targetId": self.target } }));
            IDLE.lock().unwrap().push(chromium);
        }
    }
}
