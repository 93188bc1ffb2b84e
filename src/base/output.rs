//! rvm's own messages, on stderr. A reader that has gone away silences the views, and does the program no harm.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static CLOSED: AtomicBool = AtomicBool::new(false);
static COLOURED: LazyLock<bool> =
    LazyLock::new(|| io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()));

/// Prints a line in rvm's own name.
macro_rules! note {
    ($($message:tt)*) => { $crate::base::output::print(&format!("rvm: {}\n", format_args!($($message)*))) };
}
pub(crate) use note;

/// Writes whole lines, which other threads' cannot split.
pub fn print(text: &str) {
    if io::stderr().write_all(text.as_bytes()).is_err() {
        CLOSED.store(true, Relaxed);
    }
}

pub fn is_closed() -> bool {
    CLOSED.load(Relaxed)
}

/// The values are ANSI's.
#[derive(Clone, Copy)]
pub enum Style {
    Strong = 1,
    Faint = 2,
    Alarm = 31,
    Accent = 36,
}

pub fn paint(style: Style, text: impl Display) -> String {
    let text = printable(text);
    if *COLOURED && !text.is_empty() { format!("\x1b[{}m{text}\x1b[0m", style as u8) } else { text }
}

/// A program chooses its names, and they must not break a line or steer the terminal.
pub fn printable(text: impl Display) -> String {
    text.to_string().replace(char::is_control, "\u{fffd}")
}
