//! What the views show of the optimiser. `--opt-threshold` has it run at a fixed call, and not by the clock.

use serde_json::Value;

use super::browser::Browser;
use super::{assert_shows, data, entries_of, number, report_with_log, sampled};
use crate::support::Run;
use crate::{Desk, assert_has};

const GUESS: &str = "--opt-threshold=1000 out/Guessed.class guess";
const MEASURE: &str = "Guessed.measure([II)I";

fn open_method(desk: &Desk, name: &str) -> Option<Browser> {
    let mut browser = Browser::open(desk)?;
    browser.search("#methods", name);
    browser.click("#methods a", name);
    Some(browser)
}

#[test]
fn the_history_has_each_event_of_the_log() {
    let desk = Desk::new();
    let mut log = report_with_log(&desk, "jit", GUESS);
    log.retain(|event| event["method"] == MEASURE);
    let details = data(&desk, "details");
    let history = entries_of(&details, &details["history"], MEASURE);
    assert_eq!(history.len(), log.len());
    let mut kinds = Vec::from_iter(history.iter().map(|event| event["kind"].as_str().unwrap()));
    kinds.dedup();
    assert_eq!(kinds[..4], ["profiling", "optimised", "deoptimised", "retired"]);
    assert_eq!(kinds.last(), Some(&"optimised"));

    let Some(mut browser) = open_method(&desk, "Guessed.measure") else { return };
    let lines = browser.texts(".history .fact");
    let failures = Vec::from_iter(log.iter().filter(|event| event["at"] == MEASURE));
    assert_has(&lines[0], "compiled with counters for invocations: ");
    assert_has(&lines[1], "optimised for invocations: ");
    let place = format!("Guessed.measure(int[], int) @{}, line 24, {} times", failures[0]["bci"], failures.len());
    assert_has(&lines[2], &format!("deoptimised for a branch that had never been taken, at {place}"));
    assert_has(&lines[3], "optimised code retired for failing too often");
}

#[test]
fn a_deoptimisation_in_every_frame_of_a_recursion_is_counted_but_not_listed() {
    const DESCENT: &str = "class Descent {
        static int turns;
        static void descend(int depth, boolean turn) {
            if (depth > 0) descend(depth - 1, turn);
            if (turn) turns++;
        }
        public static void main(String[] args) {
            for (int i = 0; i < 2000; i++) descend(10, false);
            descend(3000, true);
        }
    }";
    let desk = Desk::new();
    desk.write("Descent.java", DESCENT);
    desk.tool("javac", "Descent.java");
    let log = report_with_log(&desk, "jit", "--opt-threshold=1000 Descent");
    let failures = log.iter().filter(|event| event["at"].is_string()).count();
    let details = data(&desk, "details");
    let listed = details["history"].as_array().unwrap().iter().filter(|event| event["kind"] == "deoptimised").count();
    assert!(failures > 1000 && listed < 200, "{listed} of {failures}");

    let Some(mut browser) = Browser::open(&desk) else { return };
    let tile = browser.texts(".tile").into_iter().find(|tile| tile.contains("deoptimisations")).unwrap();
    assert!(tile.replace(',', "").starts_with(&failures.to_string()), "{tile} for {failures}");
}

#[test]
fn each_version_has_its_inlining_tree_allocations_and_checks() {
    let desk = Desk::new();
    desk.rvm(&format!("--report=r.html {GUESS}")).succeed();
    let Some(mut browser) = open_method(&desk, "Guessed.measure") else { return };
    let fate = |browser: &mut Browser, subject: &str, line: &str| {
        let rows = browser.texts(".costs tbody tr");
        let row = rows.iter().find(|row| row.starts_with(subject) && row.contains(line));
        row.unwrap_or_else(|| panic!("no {subject} in {rows:#?}")).split_once(line).unwrap().1.trim().to_owned()
    };
    assert_eq!(fate(&mut browser, "allocation of Guessed$Pair", "line 21"), "on rare paths only");
    assert!(!browser.texts(".machine .instruction").is_empty());

    browser.click(".versions button", "optimised");
    assert_eq!(fate(&mut browser, "allocation of Guessed$Pair", "line 21"), "removed");
    assert_eq!(fate(&mut browser, "allocation of [I", "line 22"), "stays");
    assert_eq!(fate(&mut browser, "check for an index out of bounds", "line 21"), "stays");
    assert_eq!(fate(&mut browser, "check for an index out of bounds", "line 25"), "removed");
    assert_eq!(fate(&mut browser, "check for a branch that had never been taken", "line 24"), "stays");

    let calls = browser.texts(".inlining .call");
    let indents = browser.each(".inlining .call", "it => parseInt(it.style.paddingLeft)");
    let indent_of = |text: &str| number(&indents[calls.iter().position(|call| call.contains(text)).expect(text)]);
    assert_eq!(indent_of("Guessed$Pair.<init>(int, int) is inlined"), 0.0);
    assert!(indent_of("Guessed.depth(int) is called: it is recursive") > indent_of("Guessed.depth(int) is inlined"));
    browser.click(".inlining a", "Guessed.depth");
    assert_eq!(browser.text("#method-name"), "Guessed.depth(int)");
}

#[test]
fn a_named_method_has_its_graphs_and_its_code_in_every_tier() {
    let desk = Desk::new();
    desk.rvm(&format!("--report=r.html --disassemble=Guessed.spill {GUESS}")).succeed();
    let Some(mut browser) = open_method(&desk, "Guessed.spill") else { return };
    assert_has(&browser.text(".about"), "As optimised at");
    let listing = browser.text(".listing");
    assert_has(&listing, "; spill slot ");
    assert!(!listing.contains("; local ") && !listing.contains("frame's method"), "{listing}");

    let steps = browser.texts(".graphs summary");
    assert_eq!((steps[0].as_str(), steps[steps.len() - 1].as_str()), ("After build", "After polls"));
    browser.click(".graphs summary", "After polls");
    assert_has(&browser.text(".graphs details[open] pre"), "Return v");

    browser.click(".versions button", "compiled with counters");
    assert_has(&browser.text(".about"), "only to gather a profile");
    assert_has(&browser.text(".listing"), "; local 1");
    assert!(browser.texts(".inlining").is_empty());
}

#[test]
fn code_goes_with_a_method_that_it_inlined_and_its_decisions_stay() {
    let desk = Desk::new();
    let output = desk.rvm("--report=r.html --log=class --opt-threshold=1000 out/Guessed.class unload").succeed();
    assert_has(&output.stderr, "unloaded Guessed$Plugin");
    let Some(mut browser) = open_method(&desk, "Guessed.apply") else { return };
    assert_has(&browser.text(".history"), "retired for a class or constant that has died");
    assert_has(&browser.text(".inlining"), "Guessed$Plugin.applyAsInt(int) is inlined");
    assert_has(&browser.text(".version .why"), "a method that it had inlined was unloaded");
    assert!(browser.texts(".machine").is_empty());
}

#[test]
fn optimised_time_is_part_of_compiled_in_the_profile_and_apart_on_the_page() {
    let desk = Desk::new();
    desk.rvm("--report=r.html --opt-threshold=1000 out/Guessed.class spin").succeed();
    let (profile, spin) = (data(&desk, "profile"), sampled(&desk, "Guessed.spin()V"));
    let activities = ["interpreted", "compiled", "native", "compiling", "collecting", "loading classes"];
    assert_eq!(profile["activities"], Value::from_iter(activities));
    let optimised = number(&spin["own_optimised"]);
    assert!(0.0 < optimised && optimised <= number(&spin["own"][1]), "{spin}");
    let total = |list: &str, part: fn(&Value) -> &Value| -> f64 {
        profile[list].as_array().unwrap().iter().map(|entry| number(part(entry))).sum()
    };
    assert_eq!(total("timeline_optimised", |slice| slice), total("methods", |method| &method["own_optimised"]));

    let Some(mut browser) = Browser::open(&desk) else { return };
    assert_has(&browser.hover(".flames div", "Guessed.spin"), " optimised");
    assert!(!browser.each("#timeline .work.optimised, #methods .bar .optimised", "it => 1").is_empty());
    browser.click("#methods a", "Guessed.spin");
    assert_shows(browser.texts(".tiers .fact").iter().find(|line| line.starts_with("optimised")).unwrap(), optimised);
}

#[test]
fn a_comparison_plots_all_three_tiers() {
    let desk = Desk::new();
    desk.rvm("--compare-runs=1 --report=r.html --opt-threshold=1000 out/Guessed.class spin").succeed();
    let comparison = data(&desk, "comparison");
    let optimised = |tier: usize| -> f64 {
        comparison["tiers"][tier]["warm_up"]["timeline_optimised"].as_array().unwrap().iter().map(number).sum()
    };
    assert!(optimised(1) == 0.0 && optimised(2) > 0.0);
    let hottest = comparison["hottest"].as_array().unwrap();
    let spin = hottest.iter().find(|row| row["method"] == "Guessed.spin()V").unwrap();
    assert!(spin["seconds"].as_array().unwrap().len() == 2 && number(&spin["optimiser_seconds"]) > 0.0, "{spin}");

    let Some(mut browser) = Browser::open(&desk) else { return };
    assert_eq!(browser.texts("#warm-up .key"), ["interpreter", "JIT", "optimiser"]);
    let curves = browser.each("#warm-up polyline", "it => it.classList[1]");
    assert_eq!(curves, ["interpreted", "compiled", "optimised", "compiled", "optimised"]);
    assert_has(&browser.text("#warm-up h3"), "and optimised at");
}

#[test]
fn the_log_names_what_each_compiler_inlines() {
    let desk = Desk::new();
    let log = desk.rvm(&format!("--log=inline {GUESS}")).succeed().stderr;
    assert_has(&log, "Guessed$Pair.left()I is inlined\n");
    assert_has(&log, "Guessed.depth(I)I is called: it is recursive\n");
    let log = desk.rvm("--log=inline --no-opt out/Guessed.class guess").succeed().stderr;
    assert_has(&log, "Guessed$Pair.left()I is inlined by the template JIT\n");
}
