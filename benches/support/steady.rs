//! How one run becomes a time.

use super::shared::Output;

/// The mean of the later half of the iterations that a program reports, or else the time of the whole process.
pub fn steady_seconds(output: &Output) -> f64 {
    let nanoseconds: Vec<f64> =
        output.stderr.lines().filter_map(|line| line.strip_prefix("iteration ")?.parse().ok()).collect();
    if nanoseconds.is_empty() {
        return output.elapsed.as_secs_f64();
    }
    let later = &nanoseconds[nanoseconds.len() / 2..];
    later.iter().sum::<f64>() / later.len() as f64 / 1e9
}
