//! The options that shape the VM: its resources, its failures, its compilers and its cache.

use super::{option, store};

use crate::lifecycle::launcher::options::Form::{Joined, Value};
use crate::lifecycle::launcher::options::definition::Owner::Rvm;
use crate::lifecycle::launcher::options::values::{add_commands, number, one_of, size};
use crate::lifecycle::launcher::options::{Definition, Request};

pub const RESOURCES: &[Definition] = &[
    option(&["-Xmx", "-XX:MaxHeapSize="], "The largest heap, from 4m to 28g. The default is a quarter of the memory.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.max_heap = |value| Some(size(value)?))),
    option(&["-Xms"], "The heap to start with, which is also the smallest.").taking(Joined, "SIZE").parses(
        |options, value| {
            options.memory.min_heap = size(value)?;
            options.memory.initial_heap = Some(options.memory.min_heap);
            Ok(())
        },
    ),
    option(&["-XX:InitialHeapSize="], "The heap to start with.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.initial_heap = |value| Some(size(value)?))),
    option(&["-XX:MinHeapSize="], "The smallest heap. The other two sizes default to at least this.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.min_heap = |value| size(value)?)),
    option(&["-Xss"], "The stack of each thread.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.stack = |value| Some(size(value)?))),
    option(&["-XX:ThreadStackSize="], "The same, in kilobytes.")
        .taking(Joined, "N")
        .parses(store!(memory.stack = |value| Some(size(value)?.saturating_mul(1024)))),
    option(&["-XX:MaxRAMPercentage="], "The largest heap, as a share of the machine's or container's memory.")
        .taking(Joined, "N")
        .parses(store!(memory.max_percentage = |value| Some(number(value, 0.0..=100.0)?))),
    option(&["-XX:MinRAMPercentage="], "The same, where that memory is under 256 MB.")
        .taking(Joined, "N")
        .parses(store!(memory.small_machine_percentage = |value| Some(number(value, 0.0..=100.0)?))),
    option(&["-XX:InitialRAMPercentage="], "The heap to start with, as a share of that memory.")
        .taking(Joined, "N")
        .parses(store!(memory.initial_percentage = |value| Some(number(value, 0.0..=100.0)?))),
    option(&["-XX:MaxRAMFraction=", "-XX:DefaultMaxRAMFraction="], "The largest heap, as one Nth of that memory.")
        .taking(Joined, "N")
        .parses(store!(memory.max_fraction = |value| Some(number(value, 1..=u32::MAX)?))),
    option(&["-XX:MinRAMFraction="], "The same, where that memory is under 256 MB.")
        .taking(Joined, "N")
        .parses(store!(memory.small_machine_fraction = |value| Some(number(value, 1..=u32::MAX)?))),
    option(&["-XX:InitialRAMFraction="], "The heap to start with, as one Nth of that memory.")
        .taking(Joined, "N")
        .parses(store!(memory.initial_fraction = |value| Some(number(value, 1..=u32::MAX)?))),
    option(&["-XX:+AggressiveHeap"], "Make both sizes half of that memory.")
        .switches(|options, on| options.memory.aggressive = on),
    option(&["-XX:ErgoHeapSizeLimit="], "The most that a share of that memory may come to.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.default_limit = |value| size(value)?)),
    option(&["-XX:MaxRAM="], "Assume this much memory.")
        .taking(Joined, "SIZE")
        .parses(store!(memory.ram = |value| Some(size(value)?))),
    option(&["-XX:MaxDirectMemorySize="], "The most that direct buffers may hold.").taking(Joined, "SIZE").parses(
        |options, value| {
            options.set_property("sun.nio.MaxDirectMemorySize", size(value)?.to_string().as_ref());
            Ok(())
        },
    ),
    option(&["-XX:MaxMetaspaceSize="], "The most class metadata that the program may add to the JDK's at start-up.")
        .taking(Joined, "SIZE")
        .parses(store!(max_metaspace = |value| Some(size(value)?))),
    option(&["-XX:SoftRefLRUPolicyMSPerMB="], "Keep an unused soft reference N milliseconds for each free MB of heap.")
        .taking(Joined, "N")
        .parses(store!(soft_reference_millis_per_mb = |value| Some(size(value)?))),
    option(&["-XX:+DisableExplicitGC"], "Make System.gc do nothing.")
        .switches(|options, on| options.ignore_explicit_gc = on),
    option(&["-XX:+UseEpsilonGC"], "The same. A full heap is still collected.")
        .switches(|options, on| options.never_collect = on),
    option(&["--finalization="], "From JDK 21: whether finalize methods are `enabled` or `disabled`.")
        .taking(Joined, "MODE")
        .since(21)
        .parses(store!(no_finalization = |mode| one_of(mode, &["enabled", "disabled"])? == "disabled")),
    option(&["-Xnoclassgc"], "Never unload a class.").sets(|options, _| options.keep_classes = true),
    option(&["-XX:-ClassUnloading"], "The same.").switches(|options, on| options.keep_classes = !on),
    option(&["-XX:ActiveProcessorCount="], "Assume this many processors.").taking(Joined, "N").parses(store!(
        processors = |value| Some(number(value, -1..=i32::MAX)?).filter(|&n| n > 0).map(|n| n as usize)
    )),
    option(&["-XX:-UseContainerSupport"], "Ignore the container's limits.")
        .switches(|options, on| options.ignore_container = !on),
    option(&["-XX:-MaxFDLimit"], "Do not raise the limit on open files.")
        .switches(|options, on| options.keep_open_file_limit = !on),
];

pub const FAILURES: &[Definition] = &[
    option(&["-XX:MaxJavaStackTraceDepth="], "The most frames in an exception's trace; 0 is all. The default is 1024.")
        .taking(Joined, "N")
        .parses(store!(traces.max_depth = |value| Some(number(value, 0..=(1 << 30) - 1)?).filter(|&depth| depth > 0))),
    option(&["-XX:-StackTraceInThrowable"], "Give exceptions no stack traces.")
        .switches(|options, on| options.traces.in_throwables = on),
    option(&["-XX:+ShowHiddenFrames"], "Show the frames of lambdas' classes and of method handles in stack traces.")
        .switches(|options, on| options.traces.show_hidden = on),
    option(&["-XX:-ShowCodeDetailsInExceptionMessages"], "Do not say what was null in a NullPointerException.")
        .switches(|options, on| options.traces.explain_null = on),
    option(&["-XX:+ExitOnOutOfMemoryError"], "Exit with status 3 when the heap or the class metadata is full.")
        .switches(|options, on| options.failures.exit_on_out_of_memory = on),
    option(&["-XX:+CrashOnOutOfMemoryError"], "Abort then instead.")
        .switches(|options, on| options.failures.crash_on_out_of_memory = on),
    option(&["-XX:OnOutOfMemoryError="], "Run shell commands the first time that happens. %p is the process's number.")
        .taking(Joined, "COMMANDS")
        .sets(|options, more| add_commands(&mut options.failures.on_out_of_memory, more)),
    option(&["-XX:+HeapDumpOnOutOfMemoryError"], "Write a heap dump then.")
        .switches(|options, on| options.failures.heap_dump_wanted = on),
    option(&["-XX:HeapDumpPath="], "The file or folder for that dump.")
        .taking(Joined, "PATH")
        .sets(|options, path| options.failures.heap_dump_path = path.into()),
    option(&["-XX:HeapDumpGzipLevel="], "Compress it, at a level from 1 to 9.")
        .taking(Joined, "N")
        .parses(|options, level| number(level, 0..=9).map(|level| options.failures.heap_dump_compression = level)),
    option(&["-XX:+DisableAttachMechanism"], "Let no tool attach to the VM.")
        .switches(|options, on| options.tools.may_attach = !on),
    option(&["-XX:+StartAttachListener"], "Listen for tools from the start, and not only once one has asked.")
        .switches(|options, on| options.tools.listens_from_start = on),
    option(&["-XX:-EnableDynamicAgentLoading"], "Let no tool load an agent. With +, give no warning when one does.")
        .switches(|options, on| options.tools.dynamic_agents = Some(on)),
    option(&["-XX:-UsePerfData"], "Keep the process out of what jps lists.")
        .switches(|options, on| options.tools.perf_data = on),
    option(&["-XX:+PerfDisableSharedMem"], "The same.").switches(|options, on| options.tools.shares_perf_data = !on),
    option(&["-XX:+ManagementServer"], "Start the JMX agent, as any -Dcom.sun.management property does.")
        .switches(|options, on| options.tools.management_agent = on),
    option(&["-XX:OnError="], "Run shell commands when the VM crashes.")
        .taking(Joined, "COMMANDS")
        .sets(|options, more| add_commands(&mut options.failures.on_error, more)),
    option(&["-XX:-CreateCoredumpOnCrash"], "End a crash with status 1, and not with SIGABRT.")
        .switches(|options, on| options.failures.core_dump = on),
    option(&["-Xrs"], "Leave SIGHUP, SIGINT, SIGQUIT and SIGTERM alone, so that they run no shutdown hooks.")
        .sets(|options, _| options.reduce_signal_usage = true),
    option(&["-XX:+ReduceSignalUsage"], "The same.").switches(|options, on| options.reduce_signal_usage = on),
];

pub const COMPILATION: &[Definition] = &[
    option(&["--jit-threshold"], "Compile a method on its Nth invocation. The default is 1000, or sooner in a batch.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(|options, value| number(value, 1..=1_000_000_000).map(|n| options.compile_at(Some(n)))),
    option(&["--no-jit", "-Xint"], "Only interpret.").of(Rvm).sets(|options, _| options.interpret_only = true),
    option(&["-Xcomp"], "The same as --jit-threshold=1.").of(Rvm).sets(|options, _| options.compile_at(Some(1))),
    option(&["-Xmixed"], "Interpret, then compile (the default).").of(Rvm).sets(|options, _| options.compile_at(None)),
    option(&["--no-opt"], "Stop at the template JIT.").of(Rvm).sets(|options, _| options.no_optimiser = true),
    option(&["--opt-threshold"], "Profile every compiled method, and stop to optimise it on its Nth profiled call.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(store!(optimiser.threshold = |value| Some(number(value, 1..=100_000_000)?))),
    option(
        &["--opt-skip"],
        "Leave out these passes: inline, simplify, escape, hoist, ranges, selects, vectorise, unroll.",
    )
    .taking(Value, "PASSES")
    .of(Rvm)
    .parses(|options, passes| options.skip_passes(passes)),
    option(&["--deopt-stress"], "Make one guard in N of optimised code fail.")
        .taking(Value, "N")
        .of(Rvm)
        .parses(store!(optimiser.deopt_stress = |value| Some(number(value, 1..=1_000_000_000)?))),
    option(&["--no-inline-caches"], "Look up the target of every virtual and interface call afresh. Implies --no-opt.")
        .of(Rvm)
        .sets(|options, _| options.no_inline_caches = true),
    option(&["--no-cpu-extensions"], "Compile as for the oldest x86-64 or AArch64 CPU.")
        .of(Rvm)
        .sets(|options, _| options.no_cpu_extensions = true),
];

pub const CACHE: &[Definition] = &[
    option(&["--no-cache"], "Neither read nor write the cache, which is in RVM_CACHE_DIR or ~/.cache/rvm.")
        .of(Rvm)
        .sets(|options, _| options.no_cache = true),
    option(&["--cache-info"], "List what the cache holds.")
        .sets(|options, _| options.request = Some(Request::CacheInfo)),
    option(&["--clear-cache"], "Remove rvm's own files from the cache's folder.")
        .sets(|options, _| options.request = Some(Request::ClearCache)),
];
