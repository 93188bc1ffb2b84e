//! Random histories of a small class path, in which every run must print what `java` prints.
//!
//! `RVM_TEST_HISTORIES=1..2001` chooses the seeds.

use std::fs::{self, File};
use std::io::Write;

use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

use super::REUSED;
use crate::Desk;
use crate::support::{self, ROOT, Run};

const CLASSES: &[&str] =
    &["p/Base", "p/Part", "p/Shape", "p/Util", "p/Util$Inner", "p/User", "p/Guest", "p/Fault", "q/Key"];
const EDITIONS: usize = 3;
const STEPS: usize = 12;
const RUNS: usize = 4;
const OPTIONS: &[&str] = &[
    "-Djdk.util.jar.enableMultiRelease=false",
    "-Djdk.util.jar.version=8",
    "-Dunrelated=1",
    "-ea",
    "-Xmx48m",
    "-Xbootclasspath/a:d0",
];

/// The compiled editions of `Family.template`, and the program that drives them.
struct Family {
    editions: Vec<PathBuf>,
    driver: PathBuf,
}

impl Family {
    fn compile(desk: &Desk) -> Family {
        let sources = Path::new(ROOT).join("tests/cli/cache/family");
        let template = fs::read_to_string(sources.join("Family.template")).unwrap();
        for edition in 0..EDITIONS {
            let (digit, mut files) = (edition.to_string(), Vec::new());
            for (name, text) in template.split("=== ").skip(1).filter_map(|part| part.split_once('\n')) {
                let lines = text.lines().filter_map(|line| match line.trim().split_once(": ") {
                    Some((editions, rest)) if editions.parse::<u8>().is_ok() => {
                        editions.contains(&digit).then_some(rest)
                    }
                    _ => Some(line),
                });
                files.push(format!("source/{name}.java"));
                desk.write(&files[files.len() - 1], Vec::from_iter(lines).join("\n").replace('#', &digit));
            }
            desk.tool("javac", &format!("-J-XX:TieredStopAtLevel=1 -d edition{edition} {}", files.join(" ")));
        }
        desk.write("History.java", fs::read(sources.join("History.java")).unwrap());
        desk.tool("javac", "-J-XX:TieredStopAtLevel=1 -nowarn -cp edition0 -d driver History.java");
        let editions = (0..EDITIONS).map(|edition| desk.folder.join(format!("edition{edition}"))).collect();
        Family { editions, driver: desk.folder.join("driver") }
    }

    fn file(&self, edition: usize, class: &str) -> PathBuf {
        self.editions[edition].join(format!("{class}.class"))
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

/// One history, played on a folder for each VM.
struct History<'a> {
    family: &'a Family,
    random: Random,
    folders: [PathBuf; 2],
    /// Folders are `d0` and so on, and jars are `j0.jar` and so on.
    entries: Vec<String>,
    /// The edition that most classes are from.
    edition: usize,
    /// The uses that each run tends to repeat.
    habits: Vec<String>,
    staged: usize,
}

impl<'a> History<'a> {
    fn new(family: &'a Family, seed: u64, parent: &Path) -> Self {
        let mut random = Random(seed);
        let entries =
            (0..1 + random.below(4)).map(|n| if random.one_in(2) { format!("d{n}") } else { format!("j{n}.jar") });
        let (entries, edition) = (entries.collect(), random.below(EDITIONS));
        let folders = ["java", "rvm"].map(|vm| parent.join(vm));
        let mut history = History { family, random, folders, entries, edition, habits: Vec::new(), staged: 0 };
        let homes: Vec<usize> = CLASSES.iter().map(|_| history.random.below(history.entries.len())).collect();
        for (position, entry) in history.entries.clone().iter().enumerate() {
            let own = CLASSES.iter().zip(&homes).filter(|(_, home)| **home == position).map(|(class, _)| *class);
            let mut classes: Vec<_> = own.map(|class| (class, edition)).collect();
            classes.extend((position == 0).then_some(("p/Anchor", 0)));
            history.create_entry(entry, &classes);
        }
        history.habits = (0..3 + history.random.below(6)).map(|_| history.random_use()).collect();
        history
    }

    fn write(&self, name: &str, contents: &[u8]) {
        for file in self.folders.iter().map(|folder| folder.join(name)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, contents).unwrap();
        }
    }

    fn write_any_edition(&mut self, name: &str, class: &str) {
        let edition = self.random.below(EDITIONS);
        self.write(name, &fs::read(self.family.file(edition, class)).unwrap());
    }

    fn create_entry(&mut self, entry: &str, classes: &[(&str, usize)]) {
        let read = |class: &str, edition: usize| fs::read(self.family.file(edition, class)).unwrap();
        let mut files: Vec<_> =
            classes.iter().map(|&(class, edition)| (format!("{class}.class"), read(class, edition))).collect();
        if !entry.ends_with(".jar") {
            files.push(("note".into(), Vec::new()));
            return files.iter().for_each(|(name, bytes)| self.write(&format!("{entry}/{name}"), bytes));
        }
        let mut manifest = format!("Manifest-Version: 1.0\nImplementation-Version: {}\n", self.random.below(100));
        if self.random.one_in(3) {
            manifest += "Multi-Release: true\n";
            let class = self.random.pick(CLASSES);
            files.push((format!("META-INF/versions/11/{class}.class"), read(class, self.random.below(EDITIONS))));
        }
        if self.random.one_in(12) {
            manifest += "Sealed: true\n";
        }
        if self.random.one_in(5) {
            manifest += "Class-Path: extra.jar extra/\n";
        }
        files.push(("META-INF/MANIFEST.MF".into(), manifest.into()));
        let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, bytes) in files {
            jar.start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
                .unwrap();
            jar.write_all(&bytes).unwrap();
        }
        self.write(entry, jar.finish().unwrap().get_ref());
    }

    fn random_use(&mut self) -> String {
        let (step, class) = (self.random.below(STEPS), self.random.pick(CLASSES).replace('/', "."));
        match self.random.below(12) {
            0..=3 => format!("call,{step}"),
            4..=7 => format!("heat,{step}"),
            8 => format!("where,{class}"),
            9 => format!("load,{class}"),
            10 => format!("child,{step},{}", self.entries.join(",")),
            _ => "loaded".into(),
        }
    }

    /// Makes a new jar or class file, and returns its name and that of the file which it should replace.
    fn stage(&mut self) -> (String, String) {
        self.staged += 1;
        let entry = if self.random.one_in(8) {
            self.random.pick(&["extra", "extra.jar"]).into()
        } else {
            self.random.pick(&self.entries)
        };
        if entry.ends_with(".jar") {
            let name = format!("staged{}.jar", self.staged);
            let mut classes = vec![("p/Anchor", 0)];
            for &class in CLASSES {
                let edition = if self.random.one_in(5) { self.random.below(EDITIONS) } else { self.edition };
                classes.extend((!self.random.one_in(6)).then_some((class, edition)));
            }
            self.create_entry(&name, &classes);
            return (name, entry);
        }
        let (name, class) = (format!("staged{}.class", self.staged), self.random.pick(CLASSES));
        self.write_any_edition(&name, class);
        (name, format!("{entry}/{class}.class"))
    }

    /// An action that edits, adds, shadows, deletes or moves something.
    fn random_change(&mut self) -> String {
        let (entry, class) = (self.random.pick(&self.entries), self.random.pick(CLASSES));
        match self.random.below(8) {
            0 if entry.ends_with(".jar") => format!("delete,{entry}"),
            0 => format!("delete,{entry}/{class}.class"),
            1 if self.folders[0].join(&entry).exists() => format!("move,{entry},{entry}.old"),
            1 => format!("move,{entry}.old,{entry}"),
            verb => {
                let (staged, target) = self.stage();
                format!("{},{staged},{target}", if verb % 2 == 0 { "replace" } else { "overwrite" })
            }
        }
    }

    /// Does between two runs what `History.java` would do during one. A change that cannot be made is left out.
    fn apply(&self, change: &str) {
        for folder in &self.folders {
            let (verb, paths) = change.split_once(',').unwrap();
            let paths: Vec<_> = paths.split(',').map(|name| folder.join(name)).collect();
            let target = &paths[paths.len() - 1];
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            _ = match verb {
                "delete" => fs::remove_file(target),
                "move" | "replace" => fs::rename(&paths[0], target),
                _ => File::create(target).and_then(|mut file| file.write_all(&fs::read(&paths[0])?)),
            };
        }
    }

    fn random_actions(&mut self, is_first: bool) -> Vec<String> {
        let mut actions = self.habits.clone();
        for _ in 0..if is_first { 0 } else { self.random.below(5) } {
            let action = match self.random.below(6) {
                0 | 1 => self.random_change(),
                2 => {
                    let class = self.random.pick(&CLASSES[..CLASSES.len() - 1]);
                    self.write_any_edition("by-hand.class", class);
                    "define,by-hand.class".into()
                }
                3 => "loaded".into(),
                _ => self.random_use(),
            };
            actions.insert(self.random.below(actions.len() + 1), action);
        }
        actions.push("loaded".into());
        // HotSpot remembers what a protection domain has been allowed, so the guard comes before the only use of `q`.
        let is_guarded = !is_first && self.random.one_in(4) && !actions.iter().any(|action| action.ends_with("q.Key"));
        actions.extend(is_guarded.then(|| "guard".into()));
        actions.push("guest".into());
        actions
    }

    /// Returns how many of the runs used the program's image, and how many of those had borrowed it.
    fn play(&mut self, desk: &Desk) -> [usize; 2] {
        let (mut log, mut cached_runs, mut loans) = (String::new(), 0, 0);
        let mut known_programs = Vec::new();
        for run in 0..=RUNS {
            // The last run has a class path that no image was built for.
            let is_borrower = run == RUNS;
            if is_borrower {
                self.entries.reverse();
                self.entries.push("absent".into());
            }
            for _ in 0..if run == 0 { 0 } else { self.random.below(3) } {
                let change = self.random_change();
                self.apply(&change);
                log += &format!("{change}\n");
            }
            let option = if self.random.one_in(4) { self.random.pick(OPTIONS) } else { "" };
            let (entries, actions) = (self.entries.join(":"), self.random_actions(run == 0).join(" "));
            let program = format!("{option} --add-opens java.base/java.lang=ALL-UNNAMED -cp {entries}:driver History");
            let line = format!("{program} {actions}");
            // A small program gets an image only when it runs again.
            if !is_borrower && !known_programs.contains(&program) {
                desk.renew_allowance();
                desk.cached(&program).current_dir(&self.folders[1]).run();
                desk.await_builders();
                known_programs.push(program);
            }
            log += &format!("java {line}\n");
            let expected = desk
                .command(support::java(), &format!("-Xint -XX:+UseSerialGC {line}"))
                .current_dir(&self.folders[0])
                .run();
            // The boot loader's classes are not verified, so editions that do not fit can crash `java`. That leaves no oracle.
            if option.starts_with("-Xbootclasspath") && expected.status == -libc::SIGABRT {
                break;
            }
            let actual = desk.cached(&format!("--stats {line}")).current_dir(&self.folders[1]).run();
            assert!(!expected.stdout.is_empty(), "{log}{}", expected.stderr);
            assert_eq!(
                (actual.status, &actual.stdout),
                (expected.status, &expected.stdout),
                "\n{log}{}",
                actual.stderr
            );
            cached_runs += usize::from(actual.stderr.contains(REUSED));
            loans += usize::from(actual.stderr.contains("built for another class path"));
            desk.await_builders();
        }
        [cached_runs, loans]
    }
}

/// Histories that each reach a rare case: a lambda whose class fails, a jar overwritten under a failed load, a loader
/// that throws while a call site links, and an entry of the boot path that appears during the run.
const RARE: [u64; 4] = [137, 429, 1029, 1459];

fn seeds() -> Vec<u64> {
    let Ok(range) = std::env::var("RVM_TEST_HISTORIES") else { return (1..21).chain(RARE).collect() };
    let (first, end) = range.split_once("..").expect("a range such as 1..2001");
    (first.parse().unwrap()..end.parse().unwrap()).collect()
}

#[test]
fn every_run_of_a_random_history_agrees_with_java() {
    let desk = Desk::new();
    let family = Family::compile(&desk);
    let (mut cached_runs, mut loans) = (0, 0);
    for seed in seeds() {
        println!("history {seed}");
        let parent = support::scratch_folder();
        let mut history = History::new(&family, seed, parent.path());
        for folder in &history.folders {
            std::os::unix::fs::symlink(&family.driver, folder.join("driver")).unwrap();
        }
        let [cached, borrowed] = history.play(&desk);
        cached_runs += cached;
        loans += borrowed;
    }
    assert!(cached_runs > seeds().len() * 2, "only {cached_runs} runs used an image");
    assert!(loans > seeds().len() / 4, "only {loans} runs borrowed an image");
}
