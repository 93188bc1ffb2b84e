//! The flame graph.

use super::browser::Browser;
use super::{assert_shows, number, sampled, sampled_time};
use crate::support::Run;
use crate::{Desk, assert_has};

fn two_threads() -> Desk {
    let desk = Desk::new();
    desk.rvm("--report=r.html --no-opt out/Reported.class work 150").succeed();
    desk
}

#[test]
fn a_search_gives_the_share_of_the_methods_that_match() {
    let desk = two_threads();
    let Some(mut browser) = Browser::open(&desk) else { return };
    let share = |name| 100.0 * number(&sampled(&desk, name)["total"]) / sampled_time(&desk);

    for query in ["reported.fib", " Reported.fib "] {
        browser.search("#flames", query);
        assert_shows(&browser.text(".found"), share("Reported.fib(I)J"));
        assert_eq!(browser.texts(".found a"), ["Reported.fib(int)"]);
    }
    // The root's label has this word too.
    browser.search("#flames", "thread.run");
    assert_shows(&browser.text(".found"), share("java.lang.Thread.run()V"));
    for query in ["read", "thread"] {
        browser.search("#flames", query);
        assert_eq!(browser.text(".flames .faded"), "all threads");
        assert!(super::figure(&browser.text(".found")).0 <= 100.5 - share("Reported.fib(I)J"));
    }
    browser.search("#flames", "all threads");
    assert_eq!(browser.text(".found"), "No sampled method matches.");
}

#[test]
fn a_method_has_one_box_with_its_time_by_tier() {
    let desk = two_threads();
    let Some(mut browser) = Browser::open(&desk) else { return };
    // Its first calls are interpreted, and are still on the stack below the compiled ones.
    let fib = sampled(&desk, "Reported.fib(I)J");
    assert_eq!(browser.texts(".flames div").iter().filter(|label| label.contains("fib")).count(), 1);
    let tip = browser.hover(".flames div", "Reported.fib");
    let (total, own) = tip.split_once("Own time: ").unwrap();
    assert_shows(total, number(&fib["total"]));
    for (activity, tier) in ["interpreted", "compiled"].into_iter().enumerate() {
        match own.split(", ").find(|part| part.ends_with(tier)) {
            Some(part) => assert_shows(part, number(&fib["own"][activity])),
            None => assert_eq!(fib["own"][activity], 0),
        }
    }
}

#[test]
fn threads_and_overloads_are_told_apart() {
    let desk = two_threads();
    let Some(mut browser) = Browser::open(&desk) else { return };
    let overloads = |browser: &mut Browser| {
        let mut labels = browser.texts(".flames div");
        labels.retain(|label| label.starts_with("Reported.work"));
        labels.sort();
        labels
    };
    assert_eq!(overloads(&mut browser), ["Reported.work(String[], long)", "Reported.work(int)"]);

    browser.click("#flames label", "Split by thread");
    assert_has(&browser.hover(".flames div", "thread main"), "thread main");
    let packer = browser.hover(".flames div", "thread <b>packer</b>");
    assert!(super::figure(&packer).0 >= number(&sampled(&desk, "java.lang.Thread.run()V")["total"]) * 0.9);
    browser.click(".flames div", "thread <b>packer</b>");
    assert_eq!(overloads(&mut browser), ["Reported.work(String[], long)"]);
    browser.click(".flames div", "all threads");
    browser.click(".flames div", "thread main");
    assert_eq!(overloads(&mut browser), ["Reported.work(int)"]);
}
