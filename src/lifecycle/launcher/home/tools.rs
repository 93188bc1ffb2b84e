//! The JDK's launchers other than `java`, and the command line of `java` that each stands for.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::lifecycle::launcher::class_path::expand_wildcards;
use crate::lifecycle::launcher::words::Words;
use crate::lifecycle::launcher::{Result, concat, error};

pub struct Tool {
    name: &'static str,
    /// `module/class`
    main: &'static str,
    vm_options: &'static [&'static str],
    /// Whether the launcher expands `lib/*` in the tool's class path.
    expands_wildcards: bool,
    /// Whether the launcher expands `@file`. Other tools do that themselves, or not at all.
    expands_files: bool,
}

const fn tool(name: &'static str, main: &'static str) -> Tool {
    Tool { name, main, vm_options: &[], expands_wildcards: false, expands_files: false }
}

const ALL_MODULES: &str = "--add-modules=ALL-DEFAULT";

const TOOLS: &[Tool] = &[
    tool("jar", "jdk.jartool/sun.tools.jar.Main"),
    tool("jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"),
    tool("javac", "jdk.compiler/com.sun.tools.javac.Main").with(&[ALL_MODULES]).wildcards(),
    tool("javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main").with(&[ALL_MODULES]).wildcards(),
    tool("javap", "jdk.jdeps/com.sun.tools.javap.Main").wildcards(),
    tool("jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd"),
    tool("jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole").with(&[
        "--add-opens=java.base/java.io=jdk.jconsole",
        ALL_MODULES,
        "-Djconsole.showOutputViewer",
        "-Djdk.attach.allowAttachSelf=true",
    ]),
    tool("jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY"),
    tool("jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main").wildcards(),
    tool("jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main").wildcards(),
    tool("jfr", "jdk.jfr/jdk.jfr.internal.tool.Main"),
    tool("jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher"),
    tool("jimage", "jdk.jlink/jdk.tools.jimage.Main").files(),
    tool("jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo"),
    tool("jlink", "jdk.jlink/jdk.tools.jlink.internal.Main").with(&[ALL_MODULES]).wildcards().files(),
    tool("jmap", "jdk.jcmd/sun.tools.jmap.JMap"),
    tool("jmod", "jdk.jlink/jdk.tools.jmod.Main").wildcards().files(),
    tool("jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main").wildcards(),
    tool("jpackage", "jdk.jpackage/jdk.jpackage.main.Main"),
    tool("jps", "jdk.jcmd/sun.tools.jps.Jps"),
    tool("jrunscript", "java.scripting/com.sun.tools.script.shell.Main").with(&[ALL_MODULES]),
    tool("jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider").wildcards(),
    tool("jstack", "jdk.jcmd/sun.tools.jstack.JStack"),
    tool("jstat", "jdk.jcmd/sun.tools.jstat.Jstat"),
    tool("jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd"),
    tool("jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"),
    tool("keytool", "java.base/sun.security.tools.keytool.Main"),
    tool("rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"),
    tool("serialver", "jdk.compiler/sun.tools.serialver.SerialVer").wildcards(),
];

pub fn find(name: &OsStr) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| name == tool.name)
}

impl Tool {
    const fn with(self, vm_options: &'static [&'static str]) -> Tool {
        Tool { vm_options, ..self }
    }

    const fn wildcards(self) -> Tool {
        Tool { expands_wildcards: true, ..self }
    }

    const fn files(self) -> Tool {
        Tool { expands_files: true, ..self }
    }

    /// An argument that starts with `-J` is an option for the VM, wherever it stands.
    pub fn command_line(&self, home: &Path, arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
        // `CLASSPATH` is for the tool to read, and not for the VM to load it from.
        let mut line = vec![OsString::from("--class-path=")];
        if let Some(class_path) = env::var_os("CLASSPATH") {
            line.push(concat([&"-Denv.class.path=", &expand_wildcards(&class_path)]));
        }
        line.push(concat([&"-Dapplication.home=", &home]));
        line.extend(self.vm_options.iter().map(OsString::from));

        let mut for_tool: Vec<OsString> = Vec::new();
        let mut words = Words::new(arguments);
        while let Some(word) = if self.expands_files { words.next(true)? } else { words.next_verbatim() } {
            match word.as_bytes().strip_prefix(b"-J") {
                Some([]) => return Err(error!("-J needs an option for the VM, with no space before it: -J-Xmx1g")),
                Some(option) => line.push(OsStr::from_bytes(option).into()),
                None if self.expands_wildcards => for_tool.push(expand_if_class_path(for_tool.last(), word)),
                None => for_tool.push(word),
            }
        }
        line.extend(["--module".into(), self.main.into()]);
        line.extend(for_tool);
        Ok(line)
    }
}

fn expand_if_class_path(previous: Option<&OsString>, word: OsString) -> OsString {
    const JOINED: &str = "--class-path=";
    if previous.is_some_and(|option| option == "-cp" || option == "-classpath" || option == "--class-path") {
        expand_wildcards(&word)
    } else if let Some(class_path) = word.as_bytes().strip_prefix(JOINED.as_bytes()) {
        concat([&JOINED, &expand_wildcards(OsStr::from_bytes(class_path))])
    } else {
        word
    }
}
