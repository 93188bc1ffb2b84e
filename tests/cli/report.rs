//! `--report` and `--profile`: the data, and the page as a browser draws it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::Run;
use crate::{Desk, assert_has, assert_refused};

fn page(desk: &Desk) -> String {
    String::from_utf8(desk.read("r.html")).unwrap()
}

fn data(desk: &Desk, id: &str) -> Value {
    let page = page(desk);
    let (_, rest) = page.split_once(&format!("id=\"{id}\">")).expect("the element is in the page");
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// The rows of a list whose column `index` stands for this method.
fn rows_of(details: &Value, list: &str, index: usize, method: &str) -> Vec<Value> {
    let is_wanted = |row: &&Value| details["names"][row[index].as_u64().unwrap() as usize] == method;
    details[list].as_array().unwrap().iter().filter(is_wanted).cloned().collect()
}

#[test]
fn the_report_holds_what_happened() {
    let desk = Desk::new();
    let output = desk.rvm("--report=r.html --profile=p.json out/Watched.class spin").succeed();
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("", ""));

    let (profile, details) = (data(&desk, "profile"), data(&desk, "details"));
    assert_eq!(serde_json::from_slice::<Value>(&desk.read("p.json")).unwrap(), profile);
    let spin = profile["methods"].as_array().unwrap().iter().find(|method| method["name"] == "Watched.spin(J)V");
    assert_eq!(profile["activities"][1], "compiled");
    assert!(spin.unwrap()["own"][1].as_u64().unwrap() > 0);

    assert_eq!(rows_of(&details, "compilations", 2, "Watched.spin(J)V")[0][3], "a loop");
    let hottest = data(&desk, "listings")[0][0].as_u64().unwrap();
    assert_eq!(details["names"][hottest as usize], "Watched.spin(J)V");
    let site = &rows_of(&details, "sites", 0, "Watched.spin(J)V")[0];
    assert_eq!((&site[3], &site[4]), (&json!("Watched$Step.next(I)I"), &json!("polymorphic")));
    assert_eq!(site[5], json!([["Watched$Doubler", "Watched$Doubler"], ["Watched$Negator", "Watched$Negator"]]));
    assert!(details["collections"].as_array().unwrap().iter().any(|collection| collection[3] == "System.gc()"));
}

#[test]
fn it_is_written_however_the_program_ends() {
    let desk = Desk::new();
    for (program, status) in [("out/Watched.class exit", 7), ("out/Watched.class throw", 1), ("Missing", 1)] {
        assert_eq!(desk.rvm(&format!("--report=r.html {program}")).run().status, status);
        assert_eq!(data(&desk, "details")["status"], status);
    }
    // SIGTERM takes the path of SIGINT, which a shell may have told this process to ignore.
    let mut child = desk.rvm("--report=r.html out/Watched.class wait").stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
    assert_eq!((child.wait().unwrap().code(), &data(&desk, "details")["status"]), (Some(143), &json!(143)));
}

#[test]
fn unloaded_methods_keep_their_names() {
    let desk = Desk::new();
    let output = desk.rvm("--report=r.html --log=class out/Watched.class unload").succeed();
    assert_has(&output.stderr, "unloaded Watched$Plugin");
    assert_eq!(rows_of(&data(&desk, "details"), "compilations", 2, "Watched$Plugin.run()V").len(), 3);
}

#[test]
fn an_unwritable_file_is_refused_before_the_program_runs() {
    for options in ["--report=none/r.html", "--profile=none/p.json", "--compare --report=none/r.html"] {
        assert_refused(&mut Desk::new().rvm(&format!("{options} out/Watched.class choose")), "cannot write none/");
    }
}

#[test]
fn a_comparison_names_the_hottest_methods() {
    let desk = Desk::new();
    let output = desk.rvm("--compare-runs=1 --report=r.html out/Watched.class spin").succeed();
    assert_has(&output.stderr, " ms  Watched.spin(J)V\n");
    assert!(!data(&desk, "comparison")["tiers"][1]["warm_up"]["timeline"].as_array().unwrap().is_empty());
}

/// Clicks through the page, and leaves what it saw in the document.
const VISIT: &str = r##"<script>
addEventListener("error", event => document.body.append(`ERROR: ${event.message}`));
addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const type = (box, value) => Object.assign(box, { value }).dispatchEvent(new Event("input"));
  const seen = { sections: all("section").map(section => section.id), curves: all("#warm-up polyline").length };
  while (!all("#stepper .frame")[1]) all("#stepper button")[1].click();
  seen.slots = all("#stepper .frame:first-child .slot > :last-child").map(slot => slot.textContent);
  all(".flames div").find(box => box.textContent === "Watched.spin").click();
  seen.zoomed = all(".flames div").find(box => box.textContent === "Watched.spin").style.width;
  type(all("#sites input")[0], "negator");
  seen.sites = all("#sites .badge").map(badge => badge.textContent);
  all("#sites a")[0].click();
  seen.listing = all("#code select")[0].value;
  seen.injected = all("img, #leak").length;
  document.body.append(`\nSAW ${JSON.stringify(seen)}\n`);
});
</script>"##;

#[test]
fn a_browser_draws_every_section_and_strings_stay_text() {
    let is_installed = |name: &&str| Command::new(name).arg("--version").output().is_ok_and(|it| it.status.success());
    let Some(browser) = ["chromium", "chromium-browser", "google-chrome"].into_iter().find(is_installed) else {
        // Unlike `eprintln!`, this gets past the test harness.
        return std::io::Write::write_all(&mut std::io::stderr(), b"SKIPPED the browser test: no Chromium\n").unwrap();
    };
    let desk = Desk::new();
    let mut rvm = desk.rvm("--compare-runs=1 --report=r.html --trace=Watched.echo out/Watched.class");
    rvm.arg("</script><img src=x>").succeed();
    desk.write("visit.html", page(&desk) + VISIT);

    let quiet =
        "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update";
    let mut browser = desk.command(Command::new(browser), &format!("--headless --disable-sync {quiet} --dump-dom"));
    // SAFETY: `geteuid` has no preconditions.
    browser.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
    let document = browser.args(["--user-data-dir=browser", "visit.html"]).succeed().stdout;
    let (_, outcome) = document.rsplit_once("</script>").unwrap();
    assert!(!outcome.contains("ERROR"), "{outcome}");

    let seen = outcome.lines().find_map(|line| line.strip_prefix("SAW ")).expect("the visit has ended");
    let seen: Value = serde_json::from_str(&seen.replace("&lt;", "<").replace("&gt;", ">")).unwrap();
    let sections = ["warm-up", "stepper", "timeline", "flames", "methods", "sites", "code", "counters"];
    assert_eq!((&seen["sections"], &seen["curves"], &seen["injected"]), (&json!(sections), &json!(3), &json!(0)));
    assert_eq!(seen["slots"][0], r#""</script><img src=x id=leak>\u{1b}[2J""#);
    assert_eq!((&seen["zoomed"], &seen["sites"]), (&json!("100%"), &json!(["polymorphic"])));
    assert_eq!(seen["listing"], "Watched.spin(J)V");
}
