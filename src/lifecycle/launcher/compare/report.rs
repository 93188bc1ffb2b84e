//! Judges the timed runs, and words the result as a table and as JSON.

use serde_json::{Value, json};

use super::profile::{self, Hot, Profile};
use super::run::{Measurement, Outcome};
use crate::base::output;

pub const OPTIMISER: &str = "optimiser";
pub const JAVA: &str = "java";

/// One tier's runs. Only the first outcome is kept, with the first way in which a later one differed from it.
pub struct Column {
    pub name: &'static str,
    pub profile: Option<Profile>,
    seconds: Vec<f64>,
    peak_bytes: u64,
    outcome: Option<Outcome>,
    variation: Option<String>,
}

impl Column {
    pub fn new(name: &'static str) -> Column {
        Column { name, profile: None, seconds: Vec::new(), peak_bytes: 0, outcome: None, variation: None }
    }

    pub fn add(&mut self, run: Measurement) {
        self.seconds.push(run.seconds);
        self.peak_bytes = self.peak_bytes.max(run.peak_bytes);
        match &self.outcome {
            None => self.outcome = Some(run.outcome),
            Some(first) if self.variation.is_none() => self.variation = difference(first, &run.outcome),
            Some(_) => {}
        }
    }

    /// The fastest, median and slowest times.
    fn spread(&self) -> [f64; 3] {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        [sorted[0], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last]]
    }

    fn median(&self) -> f64 {
        self.spread()[1]
    }
}

enum Verdict {
    Agreed,
    /// The interpreter disagrees with itself, so the program depends on time or chance.
    Varies(String),
    Disagreed(String),
}

pub struct Report {
    /// The interpreter, the template JIT, and perhaps the optimiser and `java`, each with at least one run.
    columns: Vec<Column>,
    verdict: Verdict,
}

impl Report {
    pub fn new(columns: Vec<Column>) -> Report {
        let disagreement = |column: &Column| {
            let between = difference(columns[0].outcome.as_ref()?, column.outcome.as_ref()?);
            let name = column.name;
            match between {
                Some(how) => Some(format!("interpreter and {name}: {how}")),
                None => column.variation.as_ref().map(|how| format!("two {name} runs: {how}")),
            }
        };
        let verdict = match &columns[0].variation {
            Some(how) => Verdict::Varies(how.clone()),
            None => columns[1..].iter().find_map(disagreement).map_or(Verdict::Agreed, Verdict::Disagreed),
        };
        Report { columns, verdict }
    }

    pub fn found_a_fault(&self) -> bool {
        matches!(self.verdict, Verdict::Disagreed(_))
    }

    fn speed_up(&self, column: &Column) -> f64 {
        self.columns[0].median() / column.median()
    }

    fn hottest(&self) -> Vec<Hot> {
        let sampled = self.columns.iter().filter(|column| column.name != JAVA);
        let profiles: Option<Vec<&Profile>> = sampled.map(|column| column.profile.as_ref()).collect();
        profiles.map(|profiles| profile::hottest(&profiles)).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        let row = |label: &str, cell: &dyn Fn(&Column) -> String| {
            format!("{label:<14}{}\n", self.columns.iter().map(|it| format!("{:>14}", cell(it))).collect::<String>())
        };
        let time = |which: usize| move |column: &Column| format!("{:.1} ms", column.spread()[which] * 1e3);
        let mut text = format!("\n{}", row("", &|column| column.name.into()));
        match self.columns[0].seconds.len() {
            1 => text += &row("time", &time(1)),
            runs => text.extend([
                row(&format!("median of {runs}"), &time(1)),
                row("fastest", &time(0)),
                row("slowest", &time(2)),
            ]),
        }
        text += &row("peak memory", &|column| format!("{} MB", column.peak_bytes >> 20));
        text += &row("speed-up", &|column| format!("{:.2}x", self.speed_up(column)));
        let hottest = self.hottest();
        if !hottest.is_empty() {
            text += "\nHottest methods, by sampled time outside their calls:\n";
        }
        for Hot { name, seconds } in hottest {
            let cells = String::from_iter(seconds.iter().map(|seconds| format!("{:>11.0} ms", seconds * 1e3)));
            text += &format!("{:14}{cells}  {}\n", "", output::printable(name));
        }
        text + &match &self.verdict {
            Verdict::Agreed => "\nAll runs agreed on output and exit status.\n".into(),
            Verdict::Varies(how) => {
                format!("\nAgreement is unknown: the result varies between interpreted runs: {how}\n")
            }
            Verdict::Disagreed(how) => format!("\nThe runs DISAGREED: {how}\n"),
        }
    }

    pub fn json(&self) -> Value {
        let (verdict, difference) = match &self.verdict {
            Verdict::Agreed => ("agreed", None),
            Verdict::Varies(how) => ("varies", Some(how)),
            Verdict::Disagreed(how) => ("disagreed", Some(how)),
        };
        let tier = |column: &Column| {
            json!({
                "name": column.name,
                "status": column.outcome.as_ref().map(|outcome| outcome.status),
                "seconds": column.seconds,
                "median_seconds": column.median(),
                "peak_bytes": column.peak_bytes,
                "speed_up": self.speed_up(column),
                "warm_up": column.profile.as_ref().map(Profile::warm_up),
            })
        };
        let method = |Hot { name, seconds }| json!({ "method": name, "seconds": seconds[..2], "optimiser_seconds": seconds.get(2) });
        // Scripts may know `java` as the third.
        let mut columns = Vec::from_iter(&self.columns);
        columns.sort_by_key(|column| column.name == OPTIMISER);
        json!({
            "verdict": verdict,
            "difference": difference,
            "tiers": Vec::from_iter(columns.into_iter().map(tier)),
            "hottest": Vec::from_iter(self.hottest().into_iter().map(method)),
        })
    }
}

/// The first way in which two outcomes differ.
fn difference(one: &Outcome, other: &Outcome) -> Option<String> {
    if one.status != other.status {
        return Some(format!("exit status {} against {}", one.status, other.status));
    }
    let [mut ones, mut others] = [one, other].map(|outcome| outcome.stdout.split_inclusive(|&byte| byte == b'\n'));

    let quote = |line: Option<&[u8]>| match line {
        Some(line) => format!("{:?}", String::from_utf8_lossy(&line[..line.len().min(200)])),
        None => "nothing".into(),
    };
    let mut number = 1;
    loop {
        match (ones.next(), others.next()) {
            (None, None) => return None,
            (one, other) if one == other => number += 1,
            (one, other) => {
                return Some(format!("line {number} of the output is {} against {}", quote(one), quote(other)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(interpreted: &[(f64, &str)], compiled: &[(f64, &str)]) -> Report {
        let column = |name, runs: &[(f64, &str)]| {
            let mut column = Column::new(name);
            for &(seconds, stdout) in runs {
                column.add(Measurement {
                    outcome: Outcome { status: 0, stdout: stdout.into() },
                    seconds,
                    peak_bytes: 0,
                });
            }
            column
        };
        Report::new(vec![column("interpreter", interpreted), column("JIT", compiled)])
    }

    #[test]
    fn the_speed_up_is_of_medians() {
        let json = report(&[(9.0, "a"), (4.0, "a"), (3.0, "a")], &[(1.0, "a"), (3.0, "a")]).json();
        assert_eq!((&json["verdict"], &json["tiers"][1]["speed_up"]), (&json!("agreed"), &json!(2.0)));
    }

    #[test]
    fn a_disagreement_names_the_line() {
        let report = report(&[(1.0, "a\nb\n")], &[(1.0, "a\n")]);
        assert!(report.found_a_fault());
        assert!(report.text().contains(r#"interpreter and JIT: line 2 of the output is "b\n" against nothing"#));
    }

    #[test]
    fn only_the_interpreter_may_vary() {
        let (steady, varying) = ([(1.0, "a"), (1.0, "a")], [(1.0, "a"), (1.0, "b")]);
        assert_eq!(report(&varying, &steady).json()["verdict"], "varies");
        assert_eq!(report(&steady, &varying).json()["verdict"], "disagreed");
    }
}
