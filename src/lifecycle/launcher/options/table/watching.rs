//! The options that show the VM at work.

use super::{option, store};

use crate::lifecycle::launcher::logging::TOPICS;
use crate::lifecycle::launcher::options::Completion::{Paths, Words};
use crate::lifecycle::launcher::options::Definition;
use crate::lifecycle::launcher::options::Form::{Joined, OptionalAfterColon, Value};
use crate::lifecycle::launcher::options::definition::Owner::{Compare, Launcher, Rvm, View};
use crate::lifecycle::launcher::options::values::{non_empty, number, one_of, patterns};

pub const VIEWS: &[Definition] = &[
    option(&["--trace"], "Show each bytecode that these methods run, with its frame. Globs: Main.add,com.acme.*")
        .taking(Value, "PATTERNS")
        .of(View)
        .parses(|options, list| patterns(list).map(|more| options.views.trace.extend(more))),
    option(&["--disassemble"], "Show the machine code of these methods beside their bytecode, as each is compiled.")
        .taking(Value, "PATTERNS")
        .of(View)
        .parses(|options, list| patterns(list).map(|more| options.views.disassemble.extend(more))),
    option(&["--report"], "At exit, write an HTML page: timeline, flame graph, call sites, machine code and trace.")
        .taking(Value, "FILE")
        .completing(Paths)
        .of(View)
        .parses(store!(views.report = |file| Some(non_empty(file)?.into()))),
    option(&["--profile"], "At exit, write the sampled time of each method and tier as JSON.")
        .taking(Value, "FILE")
        .completing(Paths)
        .of(View)
        .parses(store!(views.profile = |file| Some(non_empty(file)?.into()))),
    option(&["--perf-map"], "Write /tmp/perf-PID.map, from which Linux perf names compiled methods.")
        .of(View)
        .sets(|options, _| options.views.perf_map = true),
    option(
        &["--include-boot"],
        "Begin traces, listings, logs and reports with the JDK's boot, and not with the program.",
    )
    .of(View)
    .sets(|options, _| options.views.include_boot = true),
    option(&["--stats"], "At exit, print counts of classes, compilations, inline caches and collections.")
        .of(View)
        .sets(|options, _| options.stats = true),
    option(&["--log"], "Print a line on stderr for each event of these topics: jit, inline, ic, gc, class.")
        .taking(Value, "TOPICS")
        .completing(Words(TOPICS))
        .of(View)
        .parses(|options, topics| options.log(topics)),
    option(&["--log-format"], "Log as `text` (the default), or as `json` with one object a line.")
        .taking(Value, "FORMAT")
        .completing(Words(&["text", "json"]))
        .of(View)
        .parses(store!(logging.json = |format| one_of(format, &["text", "json"])? == "json")),
    option(&["--dump-classes"], "Save each class generated at run time under this folder.")
        .taking(Value, "DIR")
        .completing(Paths)
        .of(View)
        .parses(store!(dump_classes = |folder| Some(non_empty(folder)?.into()))),
    option(&["--gc-stress"], "Collect and check the heap at every Nth point where a collection could start.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(store!(gc_stress = |value| Some(number(value, 1..=u64::from(u32::MAX))?))),
    option(&["--mark-stress"], "Keep the old space always being marked, and check the heap after each collection.")
        .of(Rvm)
        .sets(|options, _| options.mark_stress = true),
];

pub const LISTINGS: &[Definition] = &[
    option(&["-Xlog"], "Log the tags `gc` and `class+load` as java does: -Xlog:gc*:file=gc.log:time,uptime")
        .taking(OptionalAfterColon, "SETTINGS")
        .of(View)
        .parses(|options, settings| options.configure_log(settings)),
    option(&["-Xloggc:"], "Log collections to a file.")
        .taking(Joined, "FILE")
        .completing(Paths)
        .of(View)
        .parses(|options, file| options.log_collections_to(non_empty(file)?)),
    option(&["-verbose"], "Log `class` or `gc` on stdout, as java does.")
        .taking(OptionalAfterColon, "TOPIC")
        .of(View)
        .parses(|options, topic| options.be_verbose(topic)),
    option(&["-XX:+PrintGC"], "Log collections on stdout, unless -Xloggc names a file.")
        .of(View)
        .switches(|options, on| options.print_gc = on),
    option(&["-XX:+PrintGCDetails"], "The same.").of(View).switches(|options, on| options.print_gc_details = on),
    option(&["-XX:+PrintCompilation"], "The same as --log=jit, on stdout.")
        .of(View)
        .switches(|options, on| options.print_compilations(on)),
    option(&["-XX:+DumpPerfMapAtExit"], "The same as --perf-map.")
        .of(View)
        .switches(|options, on| options.views.perf_map = on),
    option(&["-XshowSettings"], "First print the settings: all, vm, properties, locale, security or system.")
        .taking(OptionalAfterColon, "KIND")
        .of(Launcher)
        .sets(|options, kind| {
            let separator = if kind.is_empty() { "" } else { ":" };
            options.show_settings = Some(format!("-XshowSettings{separator}{}", kind.display()));
        }),
    option(&["-XX:+PrintFlagsFinal"], "First print the value of each of HotSpot's flags that rvm has.")
        .of(View)
        .switches(|options, on| options.flag_listings.all = on),
    option(&["-XX:+PrintCommandLineFlags"], "First print those that options or the machine have set.")
        .of(View)
        .switches(|options, on| options.flag_listings.changed = on),
    option(&["-XX:+PrintVMOptions"], "First print each -XX option that was given.")
        .of(View)
        .switches(|options, on| options.flag_listings.given = on),
    option(&["-XX:+DisplayVMOutputToStderr"], "Print flags, and the messages about a full heap, on stderr.")
        .switches(|options, on| options.messages_to_stderr = on),
    option(&["-XX:+DisplayVMOutputToStdout"], "Print them on stdout (the default).")
        .switches(|options, on| options.messages_to_stderr &= !on),
    option(&["-XX:-DisplayVMOutput"], "Do not print them.").switches(|options, on| options.hide_messages = !on),
];

pub const COMPARISON: &[Definition] = &[
    option(
        &["--compare"],
        "Run the program SEVERAL TIMES, side effects included: once to show its output, then in each \
         tier, to check that they agree, to time them and to sample their hottest methods. Each run gets the same standard input.",
    )
    .of(Compare)
    .sets(|options, _| _ = options.compare.get_or_insert_default()),
    option(&["--compare-runs"], "Compare, with N timed runs of each tier. The default is 3.")
        .taking(Value, "N")
        .of(Compare)
        .parses(|options, value| {
            number(value, 1..=1000).map(|runs| options.compare.get_or_insert_default().runs = runs)
        }),
    option(&["--compare-java"], "Compare, with the JDK's own `java` as one more column.")
        .of(Compare)
        .sets(|options, _| options.compare.get_or_insert_default().with_java = true),
    option(&["--compare-json"], "Compare, and also write the results to a file as JSON.")
        .taking(Value, "FILE")
        .completing(Paths)
        .of(Compare)
        .sets(|options, file| options.compare.get_or_insert_default().json = Some(file.into())),
];
