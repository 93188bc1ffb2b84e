//! The date and time, as logs and thread dumps show them.

use std::ffi::CStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Clone, Copy)]
pub enum Zone {
    Local,
    Utc,
}

pub fn since_epoch() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

impl Zone {
    /// The present in ISO 8601, to the millisecond.
    pub fn timestamp(self) -> String {
        let time = since_epoch();
        format!("{}.{:03}{}", self.format(time, c"%Y-%m-%dT%H:%M:%S"), time.subsec_millis(), self.format(time, c"%z"))
    }

    /// As `strftime` does.
    pub fn format(self, time: Duration, format: &CStr) -> String {
        let seconds = time.as_secs() as libc::time_t;
        let mut text = [0u8; 64];
        // SAFETY: all zeroes is a valid `tm`, the pointers are to live locals, and `strftime` is told the buffer's size.
        let length = unsafe {
            let mut fields: libc::tm = std::mem::zeroed();
            match self {
                Self::Local => libc::localtime_r(&raw const seconds, &raw mut fields),
                Self::Utc => libc::gmtime_r(&raw const seconds, &raw mut fields),
            };
            libc::strftime(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), &raw const fields)
        };
        String::from_utf8_lossy(&text[..length]).into()
    }
}
