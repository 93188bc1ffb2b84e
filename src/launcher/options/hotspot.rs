//! HotSpot's `-XX` flags that have no meaning in rvm. Scripts pass them, so they are checked by name and accepted.

use std::ffi::OsStr;

use super::Options;

/// The flags of HotSpot 17: `Name` is switched with `+` or `-`, and `Name=` takes a value.
const FLAGS: &str = include_str!("hotspot_flags.txt");

impl Options {
    pub(super) fn check_tuning_flag(&mut self, flag: &OsStr) {
        let flag = flag.to_string_lossy();
        let (sign, name) = match flag.split_at_checked(1) {
            Some((sign @ ("+" | "-"), name)) => {
                (sign, Some(name).filter(|name| !name.is_empty() && !name.contains('=')))
            }
            _ => ("+", flag.find('=').map(|equals| &flag[..=equals])),
        };
        if !name.is_some_and(is_listed) {
            let spell = |name: &str| format!("-XX:{}{name}", if name.ends_with('=') { "" } else { sign });
            self.note_unrecognized(&format!("-XX:{flag}"), FLAGS.split_ascii_whitespace().map(spell));
        }
    }
}

fn is_listed(name: &str) -> bool {
    let is_boundary = |place: usize| FLAGS.as_bytes().get(place).is_none_or(u8::is_ascii_whitespace);
    FLAGS.match_indices(name).any(|(start, _)| is_boundary(start.wrapping_sub(1)) && is_boundary(start + name.len()))
}
