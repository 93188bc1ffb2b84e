//! The tables of methods and call sites.

use std::fs;

use super::browser::Browser;
use super::{assert_shows, data, number, report_with_log, with_commas};
use crate::support::ROOT;
use crate::{Desk, assert_has};

#[test]
fn a_source_files_sites_come_before_javacs_and_tables_say_what_they_show() {
    let desk = Desk::new();
    desk.write("tour/Caches.java", fs::read(format!("{ROOT}/examples/tour/Caches.java")).unwrap());
    let log = report_with_log(&desk, "jit", "tour/Caches.java");
    let Some(mut browser) = Browser::open(&desk) else { return };

    let first = browser.text("#sites tbody tr");
    assert_has(&first, "Caches.count(Caches$Shape[]) @25, line 20 Caches$Shape.corners() megamorphic Caches$Circle");
    browser.click("#sites a", "Caches.count");
    assert_has(&browser.text(".history"), "never compiled");
    assert_has(&browser.text(".listing"), "corners += shape.corners(); 22: iload_1");
    browser.press("Escape");

    let counters = browser.texts("#counters div");
    let caches = counters.iter().find(|line| line.starts_with("inline caches")).unwrap();
    let all: usize = caches.split(' ').filter_map(|word| word.parse::<usize>().ok()).sum();
    let held = with_commas(data(&desk, "details")["sites"]["list"].as_array().unwrap().len());
    assert_has(&browser.text("#sites .why"), &format!("holds {held} of the run's {} sites", with_commas(all)));
    assert_eq!(browser.text("#sites .status"), format!("Showing 12 of {held} sites."));
    browser.click("#sites button", "Show more");
    assert_eq!(browser.texts("#sites tbody tr").len(), 112);
    browser.search("#sites", "hexagon ");
    assert_eq!(browser.texts("#sites tbody tr"), [first]);
    browser.search("#sites", "octagon");
    assert_eq!(browser.text("#sites .status"), format!("No match among {held} sites."));

    let profile = data(&desk, "profile");
    let totals = profile["methods"].as_array().unwrap().iter().map(|method| number(&method["total"]));
    browser.click("#methods th button", "With calls");
    assert_shows(&browser.text("#methods td:nth-child(4)"), totals.fold(0.0, f64::max));
    browser.click("#methods th button", "With calls");
    assert_eq!(browser.text("#methods td:nth-child(4)"), "0 ms");

    assert_eq!(browser.texts(".tile b")[2], with_commas(log.iter().filter(|event| event["size"].is_u64()).count()));
}
