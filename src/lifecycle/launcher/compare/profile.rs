//! A run under `--profile`, and what such runs say about the hottest methods.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::BufReader;
use std::os::fd::AsRawFd;
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};
use serde_json::{Value, json};

use super::input::Input;
use super::run;
use crate::lifecycle::launcher::{Result, error};

const HOTTEST: usize = 10;

pub struct Profiled {
    command: Command,
    /// It has no name, so an interrupted comparison leaves nothing behind.
    file: File,
}

/// What `--profile` wrote.
pub struct Profile(Value);

pub struct Hot {
    pub name: String,
    /// In each of the runs.
    pub seconds: Vec<f64>,
}

impl Profiled {
    /// `command` is given the option that saves the profile.
    pub fn new(command: impl FnOnce(OsString) -> Command) -> Result<Profiled> {
        let made = memfd_create("rvm-profile", MemfdFlags::CLOEXEC);
        let file = File::from(made.map_err(|cause| error!("cannot make a file for the profile: {cause}"))?);
        let option = format!("--profile=/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
        Ok(Profiled { command: command(option.into()), file })
    }

    /// `None` if the run was killed before it could write its profile.
    pub fn run(&mut self, input: &Input) -> Result<Option<Profile>> {
        run::measure(&mut self.command, input)?;
        Ok(serde_json::from_reader(BufReader::new(&self.file)).ok().map(Profile))
    }
}

impl Profile {
    /// How the run's time was spent, slice by slice.
    pub fn warm_up(&self) -> Value {
        let Profile(all) = self;
        json!({
            "activities": all["activities"],
            "slice_width": all["slice_width"],
            "timeline": all["timeline"],
            "timeline_optimised": all["timeline_optimised"],
        })
    }

    fn own_seconds(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0["methods"].as_array().into_iter().flatten().filter_map(|method| {
            let micros: f64 = method["own"].as_array()?.iter().filter_map(Value::as_f64).sum();
            if micros > 0.0 { Some((method["name"].as_str()?, micros / 1e6)) } else { None }
        })
    }
}

/// Ranked by their largest share of any run, so that what remains slow once compiled is among them.
pub fn hottest(profiles: &[&Profile]) -> Vec<Hot> {
    let mut methods = BTreeMap::<&str, Vec<f64>>::new();
    let mut totals = vec![f64::MIN_POSITIVE; profiles.len()];
    for (tier, profile) in profiles.iter().enumerate() {
        for (name, seconds) in profile.own_seconds() {
            methods.entry(name).or_insert_with(|| vec![0.0; profiles.len()])[tier] += seconds;
            totals[tier] += seconds;
        }
    }
    let share = |hot: &Hot| hot.seconds.iter().zip(&totals).map(|(own, all)| own / all).fold(0.0, f64::max);
    let mut hottest = Vec::from_iter(methods.into_iter().map(|(name, seconds)| Hot { name: name.into(), seconds }));
    hottest.sort_by(|one, other| share(other).total_cmp(&share(one)));
    hottest.truncate(HOTTEST);
    hottest
}
