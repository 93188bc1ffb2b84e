//! The timeline and the totals, against the log of the same run.

use serde_json::Value;

use super::browser::Browser;
use super::{assert_logged_at, assert_shows, figure, number, report_with_log, with_commas};
use crate::support::Run;
use crate::{Desk, assert_has};

fn index_of_largest(log: &[Value], field: &str) -> usize {
    (0..log.len()).max_by(|&one, &other| number(&log[one][field]).total_cmp(&number(&log[other][field]))).unwrap()
}

#[test]
fn thousands_of_collections_keep_their_totals_and_the_longest_can_be_found() {
    let desk = Desk::new();
    let log = report_with_log(&desk, "gc", "-Xmx4m out/Reported.class collect 2200");
    assert!(log.len() > 2048, "{} collections are too few to be thinned", log.len());
    let Some(mut browser) = Browser::open(&desk) else { return };
    let pause = |event: &Value| number(&event["pause_ms"]) * 1e3;
    let longest = index_of_largest(&log, "pause_ms");

    let tile = browser.texts(".tile")[3].clone();
    assert!(tile.starts_with(&format!("{} collections", with_commas(log.len()))), "{tile}");
    assert_shows(&tile, log.iter().map(pause).sum());
    assert_shows(tile.split_once("longest").unwrap().1, pause(&log[longest]));
    assert_has(&browser.text("#timeline .why"), "the longest of every");

    browser.click("summary", "collections");
    browser.click("#collection-list th button", "Pause");
    let cells = browser.texts("#collection-list tbody tr:first-child td");
    assert_logged_at(&cells[0], &log, longest);
    assert!(log[longest]["message"].as_str().unwrap().starts_with(&cells[1]), "{cells:?}");
    assert_shows(&cells[3], pause(&log[longest]));

    // Its mark is the tallest, whatever shares its place.
    let heights = browser.each(".collections .fill", "it => it.height.baseVal.value");
    let tallest = (0..heights.len()).max_by(|&one, &other| number(&heights[one]).total_cmp(&number(&heights[other])));
    let tip = browser.hover(&format!(".collections .mark:nth-child({})", tallest.unwrap() + 1), "");
    assert!(tip.starts_with(&format!("{} {}", cells[0], cells[1])), "{tip}");
}

#[test]
fn the_heap_has_its_true_peak_and_a_scale() {
    let desk = Desk::new();
    let log = report_with_log(&desk, "gc", "out/Reported.class collect 6");
    let Some(mut browser) = Browser::open(&desk) else { return };
    let peak = number(&log[index_of_largest(&log, "before")]["before"]);
    let title = browser.texts("#timeline .title").pop().unwrap();
    assert_shows(&title, peak);
    assert!((figure(&title).0 - peak).abs() <= 0.05 * f64::from(1 << 20), "{title}");

    // The line's highest point, read off the scale.
    let (labels, middles) = (browser.texts(".level"), browser.each(".level", "it => it.y.baseVal[0].value - 4"));
    let [zero, _, top] = middles.last_chunk().unwrap().each_ref().map(number);
    let highest = number(&browser.each(".heap", "it => it.getBBox().y")[0]);
    let read = figure(labels.last().unwrap()).0 * (zero - highest) / (zero - top);
    assert!((read / peak - 1.0).abs() < 0.01, "{read} against {peak}");
}

#[test]
fn a_compilation_is_found_at_the_logs_time_and_the_view_zooms() {
    let desk = Desk::new();
    let log = report_with_log(&desk, "jit,gc", "--no-opt out/Watched.class spin");
    let Some(mut browser) = Browser::open(&desk) else { return };
    let index = log.iter().position(|event| event["method"] == "Watched.spin(J)V").unwrap();
    browser.click("summary", "compilations");
    let compilations = log.iter().filter(|event| event["target"] == "jit").count();
    assert_has(&browser.text("#event-list .status"), &format!("{compilations} event"));
    browser.search("#event-list", "watched.spin");
    assert_logged_at(&browser.text("#event-list td"), &log, index);

    // The axis starts where the log's clock does, and a mark stands at its time on it.
    let tip = browser.hover(".compilations .mark", "");
    let (x, y) = browser.locate(".compilations .mark", "");
    let ticks = browser.texts("#timeline .tick");
    let lines = browser.each("#timeline .grid", "it => it.getBoundingClientRect().x");
    assert_eq!(figure(&ticks[0]).0, 0.0);
    let pixels = (number(&lines[1]) - number(&lines[0])) / figure(&ticks[1]).0;
    let at = figure(&tip).0;
    assert!((number(&lines[0]) + at * pixels - x).abs() <= 5.0 + 500.0 * pixels, "{tip} at {x}");

    let whole = browser.text(".range");
    browser.drag((x - 8.0, y), (x + 30.0, y));
    let range = browser.text(".range");
    let (from, to) = range.split_once(" to ").map(|(from, to)| (figure(from).0, figure(to).0)).unwrap();
    assert!(from <= at && at <= to && to - from <= 40.0 / pixels + 2000.0, "{range} for {tip}");
    assert!(browser.texts("dialog").is_empty());
    browser.click("#timeline button", "Whole run");
    assert_eq!(browser.text(".range"), whole);
    browser.click("#timeline button", "Zoom in");
    assert_ne!(browser.text(".range"), whole);
}

#[test]
fn brief_work_between_sleeps_shows_all_along() {
    let desk = Desk::new();
    desk.rvm("--report=r.html out/Reported.class nap 900").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    // About a hundred samples are due. A sampler that is in step with the program gets them in a few clumps, or none.
    let mut places = browser.each(".work", "it => Math.floor(it.x.baseVal.value / 100)");
    places.dedup();
    assert!(places.len() >= 8, "work shows only at {places:?}");
    assert_has(&browser.hover(".work", ""), " s to ");
}
