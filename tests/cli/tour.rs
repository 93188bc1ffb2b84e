//! The commands in `docs/tour.md` print what the page shows.
//!
//! `…` stands for any text. In a block marked `varying`, so do numbers, padding and machine instructions.

use std::path::Path;
use std::{env, fs};

use regex_lite::Regex;

use crate::Desk;
use crate::support::{self, ROOT, Run};

fn blur(text: &str) -> String {
    let rules = [(r"(?m)^ +6[0-9a-f]{7}  .*\n", ""), (r"[0-9]+(\.[0-9]+)?", "0"), (" +", " ")];
    rules.iter().fold(text.into(), |text, (from, to)| Regex::new(from).unwrap().replace_all(&text, *to).into())
}

#[test]
fn the_tour_shows_what_its_commands_print() {
    let (desk, mut commands) = (Desk::new(), 0);
    for source in fs::read_dir(Path::new(ROOT).join("examples/tour")).unwrap().map(Result::unwrap) {
        if source.path().is_file() {
            desk.write(source.file_name(), fs::read(source.path()).unwrap());
        }
    }
    let page = fs::read_to_string(Path::new(ROOT).join("docs/tour.md")).unwrap();
    for block in Regex::new(r"(?s)```console( varying)?\n\$ (.*?)```").unwrap().captures_iter(&page) {
        let tidy = |text: &str| if block.get(1).is_some() { blur(text.trim_end()) } else { text.trim_end().into() };
        for (line, shown) in block[2].split("\n$ ").map(|session| session.split_once('\n').unwrap()) {
            let mut shell = desk.command(support::isolated("bash".into()), "-o pipefail -c");
            shell.envs(support::rvm().get_envs().filter_map(|(name, value)| Some((name, value?))));
            shell.arg(format!("rvm() {{ \"$RVM\" \"$@\"; }}; exec 2>&1; {line}")).env("RVM", support::rvm_path());
            let (tools, usual) = (support::java_home().join("bin"), env::var_os("PATH").unwrap());
            shell.env("PATH", env::join_paths([tools].into_iter().chain(env::split_paths(&usual))).unwrap());

            let printed = shell.succeed().stdout;
            let pattern = format!("^{}$", regex_lite::escape(&tidy(shown)).replace('…', "(?s:.*)"));
            assert!(Regex::new(&pattern).unwrap().is_match(&tidy(&printed)), "$ {line}\n{printed}\nis not:\n{shown}");
            commands += 1;
        }
    }
    assert_eq!(commands, page.matches("\n$ ").count());
}
