//! `--report` and `--profile`: the data here, and in the modules below the page as a user meets it.

mod browser;
mod flames;
mod layout;
mod method;
mod optimiser;
mod sections;
mod tables;
mod timeline;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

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

/// The entries of a list that are about this method.
fn entries_of(details: &Value, list: &Value, method: &str) -> Vec<Value> {
    let is_wanted = |entry: &&Value| details["names"][entry["method"].as_u64().unwrap() as usize] == method;
    list.as_array().unwrap().iter().filter(is_wanted).cloned().collect()
}

/// Writes a report, and returns the events that the same run logged on these topics.
fn report_with_log(desk: &Desk, topics: &str, line: &str) -> Vec<Value> {
    let output = desk.rvm(&format!("--report=r.html --log={topics} --log-format=json {line}")).succeed();
    output.stderr.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn number(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or_else(|| panic!("{value} is no number"))
}

/// As the page writes a count.
fn with_commas(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", with_commas(count / 1000), count % 1000) }
}

/// Checks that the first figure in `text` is `expected`, in microseconds, bytes or percent, to the digits that it shows.
#[track_caller]
fn assert_shows(text: &str, expected: f64) {
    let (shown, last_digit) = figure(text);
    assert!((shown - expected).abs() <= last_digit * 0.501, "expected {expected} in `{text}`");
}

/// The first figure in `text`, and the worth of its last digit.
#[track_caller]
fn figure(text: &str) -> (f64, f64) {
    let pattern = regex_lite::Regex::new(r"(\d+(?:\.(\d+))?) ?(µs|ms|s|MB|%)").unwrap();
    let found = pattern.captures(text).unwrap_or_else(|| panic!("no figure in `{text}`"));
    let unit = match &found[3] {
        "ms" => 1e3,
        "s" => 1e6,
        "MB" => f64::from(1 << 20),
        _ => 1.0,
    };
    let decimals = found.get(2).map_or(0, |digits| digits.len());
    (found[1].parse::<f64>().unwrap() * unit, unit / 10f64.powi(decimals as i32))
}

/// Checks a moment on the page against `log[index]`. The report reads the clock just after the log does, so on one thread
/// the moment lies between that line's and the next one's.
#[track_caller]
fn assert_logged_at(text: &str, log: &[Value], index: usize) {
    let micros = |event: &Value| number(&event["timestamp"]) * 1e6;
    let (shown, _) = figure(text);
    let next = log.get(index + 1).map_or(f64::INFINITY, micros);
    assert!(micros(&log[index]) - 501.0 <= shown && shown <= next + 501.0, "`{text}` against {}", log[index]);
}

/// What `--profile` has for a method.
fn sampled(desk: &Desk, name: &str) -> Value {
    let profile = data(desk, "profile");
    profile["methods"].as_array().unwrap().iter().find(|method| method["name"] == name).expect("sampled").clone()
}

/// All the time that was sampled.
fn sampled_time(desk: &Desk) -> f64 {
    let profile = data(desk, "profile");
    profile["timeline"].as_array().unwrap().iter().flat_map(|slice| slice.as_array().unwrap()).map(number).sum()
}

#[test]
fn the_report_holds_what_happened() {
    let desk = Desk::new();
    let output = desk.rvm("--report=r.html --profile=p.json --no-opt out/Watched.class spin").succeed();
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("", ""));

    let (profile, details) = (data(&desk, "profile"), data(&desk, "details"));
    assert_eq!(serde_json::from_slice::<Value>(&desk.read("p.json")).unwrap(), profile);
    let spin = profile["methods"].as_array().unwrap().iter().find(|method| method["name"] == "Watched.spin(J)V");
    assert_eq!(profile["activities"][1], "compiled");
    assert!(spin.unwrap()["own"][1].as_u64().unwrap() > 0);

    assert_eq!(entries_of(&details, &details["history"], "Watched.spin(J)V")[0]["trigger"], "a loop");
    assert_eq!(entries_of(&details, &data(&desk, "listings"), "Watched.spin(J)V").len(), 1);
    let site = &entries_of(&details, &details["sites"]["list"], "Watched.spin(J)V")[0];
    assert_eq!((&site["called"], &site["state"]), (&json!("Watched$Step.next(I)I"), &json!("polymorphic")));
    let receivers = json!([["Watched$Doubler", "Watched$Doubler"], ["Watched$Negator", "Watched$Negator"]]);
    assert_eq!(site["receivers"], receivers);
    assert!(details["collections"]["list"].as_array().unwrap().iter().any(|it| it["reason"] == "System.gc()"));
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
    let output = desk.rvm("--report=r.html --log=class --no-opt out/Watched.class unload").succeed();
    assert_has(&output.stderr, "unloaded Watched$Plugin");
    let details = data(&desk, "details");
    assert_eq!(entries_of(&details, &details["history"], "Watched$Plugin.run()V").len(), 3);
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
