//! The whole page: its tooltip, a narrow window, and the keyboard alone.

use serde_json::json;

use super::browser::Browser;
use crate::support::Run;
use crate::{Desk, assert_has};

#[test]
fn blank_space_has_no_tooltip() {
    let desk = Desk::new();
    desk.rvm("--report=r.html out/Watched.class spin").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    assert_eq!(browser.hover("h1", ""), "Watched spin");
    assert_eq!(browser.point_at((4.0, 300.0)), None);
    for blank in [".tile", "#timeline h2", "#counters"] {
        let point = browser.locate(blank, "");
        assert_eq!(browser.point_at(point), None);
    }
}

#[test]
fn a_narrow_window_cuts_nothing_off() {
    let desk = Desk::new();
    desk.rvm("--compare-runs=1 --report=r.html --trace=Watched.echo out/Watched.class spin").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    browser.resize(390);
    browser.click("summary", "compilations");
    browser.click("summary", "collections");
    let is_too_wide = "it => it.scrollWidth > it.clientWidth + 1 && it.outerHTML.slice(0, 200)";
    let assert_fits = |browser: &mut Browser, selector| {
        let found = browser.each(selector, is_too_wide);
        assert!(!found.is_empty());
        assert_eq!(found.iter().find(|it| **it != false), None);
    };
    assert_fits(&mut browser, "html, nav, section, .chart, td, td > div, .frame, .scroll");
    assert_eq!(browser.text("#sites .badge"), "polymorphic");
    let heights = browser.each("#timeline .tick", "it => it.getBoundingClientRect().height");
    assert!(heights.len() >= 2 && heights.iter().all(|height| super::number(height) >= 10.0), "{heights:?}");

    browser.click("#methods a", "Watched.spin");
    assert_fits(&mut browser, "dialog, .source, .bytecode, .machine");
}

#[test]
fn the_keyboard_reaches_marks_boxes_and_tables() {
    let desk = Desk::new();
    desk.rvm("--report=r.html out/Watched.class spin").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };

    browser.tab_to("#timeline button");
    let whole = browser.text(".range");
    browser.tab_to(".compilations .mark");
    browser.press("End");
    assert_eq!(browser.eval("document.activeElement.matches('.mark:last-child')"), true);
    let mark = browser.text("#tip");
    browser.press("Enter");
    assert_has(&mark, &browser.text("#method-name"));
    browser.press("Escape");
    assert_eq!((browser.texts("dialog").len(), browser.text(".range")), (0, whole));
    browser.press("Tab");
    assert_has(&browser.text("#tip"), "GC(");

    browser.tab_to(".flames div");
    browser.press("ArrowDown");
    assert_eq!(browser.text(":focus"), "Watched.main(String[])");
    assert_has(&browser.text("#tip"), "with its calls");
    browser.press("Enter");
    assert_eq!(browser.text(".chosen a"), "Watched.main(String[])");
    browser.press("Enter");
    assert_eq!(browser.text("#method-name"), "Watched.main(String[])");
    browser.press("Escape");
    browser.press("ArrowUp");
    assert_eq!(browser.text(":focus"), "all threads");

    browser.tab_to("#methods th button");
    browser.press("Enter");
    assert_eq!(browser.each("#methods th", "it => it.ariaSort")[0], json!("ascending"));
    browser.tab_to("#sites a");
    browser.press("Enter");
    assert_eq!(browser.text("#method-name"), "Watched.spin(long)");
}
