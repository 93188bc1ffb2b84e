//! The feature releases of the JDK that rvm runs on, and how they differ.
//!
//! A member that only some of them have says so where it is named, with `since` or `before`. The rest is here.

use super::{KnownClass, known};
use crate::base::config::config;

known!(CONSTANT_DESCS = "java/lang/constant/ConstantDescs");

pub struct FeatureRelease {
    pub number: u16,
    /// The newest major version of a class file.
    pub class_version: u16,
    pub jni_version: i32,
    /// Where static fields start in a mirror: the size of a `java.lang.Class`, needed before that is loaded.
    pub mirror_statics_offset: u32,
    /// The first id that the VM hands out, where the JDK leaves that to it. The main thread has the one before.
    pub first_thread_id: i64,
    /// Whether `System.initPhase1` starts the reference handler and the finaliser. Else their classes' initialisers do.
    pub phase_1_starts_threads: bool,
    /// Whether a virtual thread leaves its carrier while it holds, enters or waits on a monitor.
    pub unmounts_in_monitors: bool,
    /// Cycles of static initialisers that work only from one end: the named class needs the other to begin first. On
    /// `java` the first lambda sees to that, by starting the machinery which rvm's shortcuts do without.
    pub initialization_order: &'static [(&'static str, &'static KnownClass)],
    /// What follows the name of the host class in the name of a lambda's.
    pub lambda_suffix: &'static str,
    pub numbers_lambdas: bool,
    /// The module and class that run a source file.
    pub source_launcher: &'static str,
    /// What the `java` launcher sets when it runs a source file.
    pub source_properties: &'static [(&'static str, &'static str)],
}

const JDK_17: FeatureRelease = FeatureRelease {
    number: 17,
    class_version: 61,
    jni_version: jni_sys::JNI_VERSION_10,
    mirror_statics_offset: 80,
    first_thread_id: 2,
    phase_1_starts_threads: false,
    unmounts_in_monitors: false,
    initialization_order: &[],
    lambda_suffix: "$$Lambda$",
    numbers_lambdas: true,
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.Main",
    source_properties: &[],
};

const JDK_21: FeatureRelease = FeatureRelease {
    number: 21,
    class_version: 65,
    jni_version: jni_sys::JNI_VERSION_21,
    phase_1_starts_threads: true,
    lambda_suffix: "$$Lambda",
    numbers_lambdas: false,
    ..JDK_17
};

const JDK_25: FeatureRelease = FeatureRelease {
    number: 25,
    class_version: 69,
    jni_version: jni_sys::JNI_VERSION_24,
    mirror_statics_offset: 88,
    first_thread_id: 4,
    unmounts_in_monitors: true,
    initialization_order: &[("jdk/internal/constant/PrimitiveClassDescImpl", &CONSTANT_DESCS)],
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
    source_properties: &[(LAUNCHER_MODE, "source")],
    ..JDK_21
};

pub static SUPPORTED: [FeatureRelease; 3] = [JDK_17, JDK_21, JDK_25];

/// The JDK's second phase reads this property, and then hides it.
pub const LAUNCHER_MODE: &str = "sun.java.launcher.mode";

impl FeatureRelease {
    pub fn numbered(number: u16) -> Option<&'static Self> {
        SUPPORTED.iter().find(|release| release.number == number)
    }
}

/// That of the JDK which the VM is running.
#[inline]
pub fn release() -> &'static FeatureRelease {
    FeatureRelease::numbered(config().feature_release).expect("the launcher refuses any other")
}

/// A range of feature releases.
#[derive(Clone, Copy)]
pub struct Releases {
    since: u16,
    before: u16,
}

impl Releases {
    pub const ALL: Self = Self { since: 0, before: u16::MAX };

    pub const fn since(self, number: u16) -> Self {
        Self { since: number, ..self }
    }

    pub const fn before(self, number: u16) -> Self {
        Self { before: number, ..self }
    }

    pub fn include(self, number: u16) -> bool {
        (self.since..self.before).contains(&number)
    }

    #[inline]
    pub fn include_current(self) -> bool {
        self.include(config().feature_release)
    }
}
