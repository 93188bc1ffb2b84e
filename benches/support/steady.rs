//! How one run becomes a time.

use super::shared::Output;

/// The mean of the later half of the iterations that a program reports, or else the time of the whole process.
/// A median would hide collections.
pub fn steady_seconds(output: &Output) -> f64 {
    let seconds = iteration_seconds(output);
    if seconds.is_empty() {
        return output.elapsed.as_secs_f64();
    }
    mean(&seconds[seconds.len() / 2..])
}

pub fn iteration_seconds(output: &Output) -> Vec<f64> {
    let nanoseconds = output.stderr.lines().filter_map(|line| line.strip_prefix("iteration ")?.parse::<f64>().ok());
    nanoseconds.map(|nanoseconds| nanoseconds / 1e9).collect()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
