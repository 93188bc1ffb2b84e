//! The view of one method.

use std::fs;

use super::browser::Browser;
use super::{assert_logged_at, assert_shows, data, number, report_with_log, sampled, with_commas};
use crate::support::{ROOT, Run};
use crate::{Desk, assert_has};

#[test]
fn it_has_the_logs_history_the_time_by_tier_and_the_code() {
    let desk = Desk::new();
    desk.write("Watched.java", fs::read(format!("{ROOT}/tests/cli/programs/Watched.java")).unwrap());
    let log = report_with_log(&desk, "jit,gc", "--no-opt out/Watched.class spin");
    let Some(mut browser) = Browser::open(&desk) else { return };
    browser.click("#methods a", "Watched.spin(long)");

    let logged = Vec::from_iter((0..log.len()).filter(|&index| log[index]["method"] == "Watched.spin(J)V"));
    let history = browser.texts(".history .fact");
    assert!(!history.is_empty());
    assert_eq!(history.len(), logged.len());
    for (line, index) in history.iter().zip(logged) {
        assert_logged_at(line, &log, index);
        assert_has(line, &format!("compiled for {}: ", log[index]["trigger"].as_str().unwrap()));
        assert_has(line, &format!(" to {} bytes in ", with_commas(number(&log[index]["size"]) as usize)));
    }

    let (spin, tiers) = (sampled(&desk, "Watched.spin(J)V"), browser.texts(".tiers .fact"));
    assert_shows(tiers.iter().find(|line| line.starts_with("compiled")).unwrap(), number(&spin["own"][1]));
    assert_shows(tiers.last().unwrap(), number(&spin["total"]));
    assert_has(&browser.text(".calls tbody"), "Watched$Step.next(int) polymorphic Watched$Doubler Watched$Negator");

    let passages = browser.texts(".passage");
    let call = passages.iter().find(|passage| passage.contains("invokeinterface")).unwrap();
    assert!(call.contains("total += steps[i & 1].next(i);"), "{call}");
    let column = "it => it.getBoundingClientRect().x";
    let lefts = [".source", ".bytecode", ".machine"].map(|part| number(&browser.each(part, column)[0]));
    assert!(lefts[0] < lefts[1] && lefts[1] < lefts[2], "{lefts:?}");
    let branch = browser.text(".machine a");
    browser.click(".machine a", "");
    let target = browser.text(".machine .current");
    assert!(branch.ends_with(target.split(' ').next().unwrap()), "{branch} led to {target}");
}

#[test]
fn the_flame_graph_the_tables_and_the_timeline_lead_to_it() {
    let desk = Desk::new();
    desk.rvm("--report=r.html out/Watched.class spin").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    browser.click(".flames div", "Watched.spin");
    browser.click("summary", "compilations");
    browser.search("#event-list", "spin");
    for link in [".chosen a", "#methods a", "#sites a", "#event-list a"] {
        browser.click(link, "Watched.spin");
        assert_eq!(browser.text("#method-name"), "Watched.spin(long)");
        browser.click("dialog button", "Close");
        assert!(browser.texts("dialog").is_empty());
    }
    let mark = browser.hover(".compilations .mark", "");
    browser.click(".compilations .mark", "");
    assert_has(&mark, &browser.text("#method-name"));
    browser.go_back();
    assert!(browser.texts("dialog").is_empty());
}

#[test]
fn a_cold_method_has_its_bytecode_and_an_unloaded_one_its_history() {
    let desk = Desk::new();
    desk.rvm("--report=r.html out/Watched.class choose").succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };
    browser.search("#methods", "choose(int");
    browser.click("#methods a", "Watched.choose");
    assert_has(&browser.text(".listing"), "tableswitch");

    desk.rvm("--report=r.html out/Watched.class unload").succeed();
    browser.load(&desk);
    browser.search("#methods", "plugin.run");
    browser.click("#methods a", "Watched$Plugin.run");
    assert_has(&browser.text(".history"), "compiled for a loop");
    assert_has(&browser.text(".code"), "unloaded");
}

#[test]
fn a_method_of_javac_has_its_machine_code_or_says_how_to_get_it() {
    let desk = Desk::new();
    let name = "com.sun.tools.javac.comp.Attr.attribTree";
    desk.write("Watched.java", fs::read(format!("{ROOT}/tests/cli/programs/Watched.java")).unwrap());
    let javac = "-m jdk.compiler/com.sun.tools.javac.Main -d . Watched.java";
    desk.rvm(&format!("--report=r.html {javac}")).succeed();
    let Some(mut browser) = Browser::open(&desk) else { return };

    let (profile, listings) = (data(&desk, "profile"), data(&desk, "listings"));
    for listing in listings.as_array().unwrap() {
        assert!(profile["methods"].as_array().unwrap().iter().any(|method| method["id"] == listing["method"]));
    }
    browser.search("#flames", "Attr.attribTree");
    browser.click(".found a", "Attr.attribTree");
    if browser.texts(".machine").is_empty() {
        assert_eq!(browser.text(".code code"), format!("--disassemble='{name}'"));
    }

    desk.rvm(&format!("--report=r.html --disassemble={name} {javac}")).succeed();
    browser.load(&desk);
    browser.search("#flames", "Attr.attribTree");
    browser.click(".found a", "Attr.attribTree");
    assert!(!browser.texts(".machine .instruction").is_empty());
}
