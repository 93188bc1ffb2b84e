//! The summary, the stepper and the comparison.

use serde_json::json;

use super::browser::Browser;
use super::{data, page};
use crate::support::{ROOT, Run};
use crate::{Desk, assert_has};

#[test]
fn every_section_is_drawn_and_strings_stay_text() {
    let desk = Desk::new();
    let mut rvm = desk.rvm("--compare-runs=1 --report=r.html --trace=Watched.echo out/Watched.class");
    rvm.arg("</script><img src=x>").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    let sections = ["warm-up", "stepper", "timeline", "flames", "methods", "sites", "counters"];
    assert_eq!(browser.each("section", "it => it.id"), sections);
    assert_eq!(browser.texts("#warm-up polyline").len(), 5);
    assert_eq!(browser.text("h1"), "Watched </script><img src=x>");
    while browser.texts(".frame").len() < 2 {
        browser.click("#stepper button", "Step");
    }
    assert_eq!(browser.text(".frame .value"), r#""</script><img src=x id=leak>\u{1b}[2J""#);
    browser.click(".frame:nth-child(2) a", "Watched.echo()");
    assert_has(&browser.text(".listing"), "</script><img src=x id=leak>");
    assert_eq!(browser.eval("document.querySelectorAll('img, #leak').length"), 0);
}

#[test]
fn the_exception_that_ended_the_run_is_named() {
    let desk = Desk::new();
    let output = desk.rvm("--report=r.html out/Reported.class luck 0").run();
    assert_has(&output.stderr, "java.lang.IllegalStateException: no <i>luck");
    let Some(mut browser) = Browser::open(&desk) else { return };
    assert_has(&browser.text(".uncaught"), r#"uncaught java.lang.IllegalStateException "no <i>luck""#);
    assert_has(&browser.text(".tile"), "exit status 1");

    desk.rvm("--report=r.html out/Reported.class work 0").succeed();
    browser.load(&desk);
    assert!(browser.texts(".uncaught").is_empty());
}

#[test]
fn the_stepper_shows_long_names_whole_and_keeps_its_keys_after_a_click() {
    let desk = Desk::new();
    desk.write("Reported.java", std::fs::read(format!("{ROOT}/tests/cli/programs/Reported.java")).unwrap());
    desk.tool("javac", "-g -d out Reported.java");
    desk.rvm("--report=r.html --trace=Reported.named out/Reported.class work 0").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    assert_eq!(browser.texts(".slots .name")[1], "numberOfCustomersWaitingInTheSouthernQueue 1");
    assert!(browser.each(".slots > *", "it => it.scrollWidth <= it.clientWidth").iter().all(|fits| fits == true));

    for (place, text) in [("#stepper button", "Back"), (".slots .value", "int 3"), ("#stepper .instruction", "iadd")] {
        browser.click(place, text);
        browser.press("ArrowRight");
        browser.press("ArrowRight");
        assert_has(&browser.text(".position"), "step 3 of");
        assert_eq!(browser.text("#stepper .event"), "After iload_1");
        browser.press("ArrowLeft");
        browser.press("ArrowLeft");
        assert_has(&browser.text(".position"), "step 1 of");
    }
}

#[test]
fn an_empty_plot_is_explained() {
    let desk = Desk::new();
    desk.rvm("--compare-runs=1 --report=r.html --no-opt out/Watched.class choose").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    // Whether so short a run gets a sample is luck, so its data is replaced by that of each outcome.
    let (page, mut comparison) = (page(&desk), data(&desk, "comparison"));
    let opening = r#"<script type="application/json" id="comparison">"#;
    let activities = ["interpreted", "compiled"];
    let sampled = |timeline| json!({ "activities": activities, "slice_width": 1000, "timeline": timeline, "timeline_optimised": [0] });
    comparison["tiers"][0]["warm_up"] = sampled(json!([[1000, 0]]));
    for (warm_up, curves, reason) in [
        (sampled(json!([])), 0, "nothing to plot: the JIT's run had no samples in Java code"),
        (json!(null), 0, "was killed before it could save its samples"),
        (sampled(json!([[1000, 0]])), 2, "had no samples in compiled code"),
    ] {
        comparison["tiers"][1]["warm_up"] = warm_up;
        desk.write("r.html", format!("{}{opening}{comparison}</script>", page.split_once(opening).unwrap().0));
        browser.load(&desk);
        assert_has(&browser.text("#warm-up .why"), reason);
        assert_eq!(browser.texts("#warm-up polyline").len(), curves);
    }
}
