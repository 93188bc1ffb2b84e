//! The options that say what to run, and what it may do.

use std::env::split_paths;

use super::{option, store};
use crate::base::config::Goal;
use crate::base::config::tools::NativeAgent;
use crate::lifecycle::launcher::class_path::expand_wildcards;
use crate::lifecycle::launcher::options::Completion::Paths;
use crate::lifecycle::launcher::options::Form::{Joined, OptionalAfterColon, Value};
use crate::lifecycle::launcher::options::definition::Owner::{Launcher, View};
use crate::lifecycle::launcher::options::values::{non_empty, size};
use crate::lifecycle::launcher::options::{Definition, Mode};

pub const PROGRAM: &[Definition] = &[
    option(
        &["-cp", "-classpath", "--class-path"],
        "Folders and jars to load classes from, separated by colons. `lib/*` means every jar in lib.",
    )
    .taking(Value, "PATH")
    .completing(Paths)
    .of(Launcher)
    .sets(|options, path| options.class_path = Some(expand_wildcards(path))),
    option(&["-jar"], "Run the main class of a jar.").of(Launcher).parses(|options, _| options.choose_mode(Mode::Jar)),
    option(&["-m", "--module"], "Run a module's main class, or the class named.")
        .taking(Value, "MODULE[/CLASS]")
        .of(Launcher)
        .parses(|options, module| {
            options.target = Some(non_empty(module)?.into());
            options.choose_mode(Mode::Module)
        }),
    option(&["--source"], "Run a source file of any name, written for this version of Java.")
        .taking(Value, "VERSION")
        .of(Launcher)
        .parses(|options, version| options.choose_source(version)),
    option(&["-D"], "Set a system property.").taking(Joined, "NAME=VALUE").sets(|options, text| options.define(text)),
    option(&["--enable-preview"], "Allow the JDK's preview features.").sets(|options, _| options.enable_preview = true),
    option(&["--java-home"], "The JDK to use, instead of JAVA_HOME or the one of `java` on PATH.")
        .taking(Value, "DIR")
        .completing(Paths)
        .of(Launcher)
        .parses(store!(java_home = |home| Some(non_empty(home)?.into()))),
    option(&["--create-home"], "Make a folder for JAVA_HOME, in which java, javac and every other tool run on rvm.")
        .taking(Value, "DIR")
        .completing(Paths)
        .of(Launcher)
        .parses(store!(create_home = |folder| Some(non_empty(folder)?.into()))),
    option(&["-Xbootclasspath/a:"], "Folders and jars for the boot loader to search after the JDK.")
        .taking(Joined, "PATH")
        .sets(|options, path| options.append_to_boot_class_path(split_paths(path))),
    option(&["-javaagent:"], "Start an agent of java.lang.instrument before the program.")
        .taking(Joined, "JAR[=OPTIONS]")
        .sets(|options, agent| options.java_agents.push(agent.into())),
    option(&["-agentlib:"], "Start an agent of JVMTI, such as the debugger's, jdwp.")
        .taking(Joined, "NAME[=OPTIONS]")
        .sets(|options, agent| options.add_agent(NativeAgent::parse(agent, false))),
    option(&["-agentpath:"], "The same, by its file.")
        .taking(Joined, "FILE[=OPTIONS]")
        .sets(|options, agent| options.add_agent(NativeAgent::parse(agent, true))),
    option(&["-Xrunjdwp"], "The same as -agentlib:jdwp.").taking(OptionalAfterColon, "OPTIONS").sets(
        |options, text| {
            options.tools.native_agents.push(NativeAgent {
                library: "jdwp".into(),
                is_path: false,
                options: Some(text.into()),
            })
        },
    ),
    option(&["-XX:AutoBoxCacheMax="], "The largest Integer that boxing shares.")
        .taking(Joined, "N")
        .parses(store!(largest_shared_integer = |value| Some(size(value)?))),
    option(&["--dry-run"], "Load the main class, but do not run it.")
        .of(Launcher)
        .sets(|options, _| options.dry_run = true),
    option(&["-XX:VMOptionsFile="], "Read more options from a file.")
        .taking(Joined, "FILE")
        .parses(|options, file| options.read_options_file(file)),
    option(&["-disable-@files", "--disable-@files"], "Take later words that start with @ literally.")
        .of(Launcher)
        .sets(|options, _| options.literal_at_signs = true),
];

pub const MODULES: &[Definition] = &[
    option(&["-p", "--module-path"], "Modules, and folders of modules, separated by colons.")
        .taking(Value, "PATH")
        .completing(Paths)
        .sets(|options, path| options.set_property("jdk.module.path", path)),
    option(&["--upgrade-module-path"], "Modules that replace upgradeable ones of the JDK.")
        .taking(Value, "PATH")
        .completing(Paths)
        .sets(|options, path| options.set_property("jdk.module.upgrade.path", path)),
    option(&["--add-modules"], "Resolve these modules too.")
        .taking(Value, "MODULES")
        .sets(|options, modules| options.add_numbered("jdk.module.addmods", modules)),
    option(&["--limit-modules"], "Hide all but these modules and what they need.")
        .taking(Value, "MODULES")
        .sets(|options, modules| options.set_property("jdk.module.limitmods", modules)),
    option(&["--add-reads"], "Let a module read others.")
        .taking(Value, "MODULE=OTHERS")
        .sets(|options, edge| options.add_numbered("jdk.module.addreads", edge)),
    option(&["--add-exports"], "Export a package to other modules, or to ALL-UNNAMED.")
        .taking(Value, "MODULE/PACKAGE=OTHERS")
        .sets(|options, export| options.add_numbered("jdk.module.addexports", export)),
    option(&["--add-opens"], "Open a package to reflection from other modules, or from ALL-UNNAMED.")
        .taking(Value, "MODULE/PACKAGE=OTHERS")
        .sets(|options, opening| options.add_numbered("jdk.module.addopens", opening)),
    option(&["--patch-module"], "Look for a module's classes in these folders and jars first.")
        .taking(Value, "MODULE=PATH")
        .parses(|options, patch| options.patch_module(patch)),
    option(&["--enable-native-access"], "Let these modules call restricted native methods.")
        .taking(Value, "MODULES")
        .sets(|options, modules| options.add_numbered("jdk.module.enable.native.access", modules)),
    option(&["--illegal-native-access="], "From JDK 25: allow, warn about or deny native access by other modules.")
        .taking(Joined, "MODE")
        .since(25)
        .parses(|options, mode| {
            options.choose_property("jdk.module.illegal.native.access", mode, &["allow", "warn", "deny"])
        }),
    option(
        &["--sun-misc-unsafe-memory-access="],
        "From JDK 25: allow, warn about, debug or deny sun.misc.Unsafe's accesses.",
    )
    .taking(Joined, "MODE")
    .since(25)
    .parses(|options, mode| {
        options.choose_property("sun.misc.unsafe.memory.access", mode, &["allow", "warn", "debug", "deny"])
    }),
    option(&["--show-module-resolution"], "Print how the modules are resolved.").of(View).sets(|options, _| {
        options.set_property("jdk.module.showModuleResolution", "true".as_ref());
        options.vm_arguments.push("-Djdk.module.showModuleResolution=true".into());
    }),
    option(&["--list-modules"], "List the modules that can be found, and exit.")
        .of(Launcher)
        .sets(|options, _| options.module_query = Some(Goal::ListModules)),
    option(&["-d", "--describe-module"], "Describe a module, and exit.")
        .taking(Value, "MODULE")
        .of(Launcher)
        .parses(store!(module_query = |name| Some(Goal::DescribeModule(non_empty(name)?.into())))),
    option(&["--validate-modules"], "Look for conflicts and errors on the module path, and exit.").of(Launcher).sets(
        |options, _| {
            options.set_property("jdk.module.validation", "true".as_ref());
            options.module_query.get_or_insert(Goal::Exit);
        },
    ),
];

pub const CHECKS: &[Definition] = &[
    option(&["-ea", "-enableassertions"], "Enable assertions outside the JDK, or in one class or `package...`.")
        .taking(OptionalAfterColon, "SCOPE")
        .sets(|options, scope| options.set_assertions(scope, true)),
    option(&["-da", "-disableassertions"], "Disable assertions there.")
        .taking(OptionalAfterColon, "SCOPE")
        .sets(|options, scope| options.set_assertions(scope, false)),
    option(&["-esa", "-enablesystemassertions"], "Enable assertions in the JDK.")
        .sets(|options, _| options.assertions.system = true),
    option(&["-dsa", "-disablesystemassertions"], "Disable assertions in the JDK.")
        .sets(|options, _| options.assertions.system = false),
    option(&["-noverify", "-Xverify:none"], "Trust all bytecode. An invalid class can then crash the VM.")
        .sets(|options, _| options.set_verification(false, false)),
    option(&["-XX:-BytecodeVerificationRemote"], "The same.").switches(|options, on| options.skip_verification = !on),
    option(&["-Xverify:remote"], "Verify classes that the boot loader does not supply (the default).")
        .sets(|options, _| options.set_verification(true, false)),
    option(
        &["-Xverify", "-Xverify:all", "-Xfuture"],
        "The same, but refuse to give the boot loader more classes, which rvm would not verify.",
    )
    .sets(|options, _| options.set_verification(true, true)),
    option(&["-XX:+BytecodeVerificationLocal"], "The same.").switches(|options, on| options.verify_boot_classes = on),
];
