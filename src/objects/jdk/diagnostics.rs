//! What the diagnostic commands, the JMX agent and flight events need of the JDK.

use super::known;

/// The application loader has it.
pub const ATTACH_API: &[u8] = b"com/sun/tools/attach/VirtualMachine";

known!(IO_EXCEPTION = "java/io/IOException");
known!(SYSTEM = "java/lang/System", system {
    method PROPERTY = "getProperty" "(Ljava/lang/String;)Ljava/lang/String;";
    method RUN_FINALIZERS = "runFinalization" "()V";
});
known!(ARRAYS = "java/util/Arrays", arrays {
    method AS_LIST = "asList" "([Ljava/lang/Object;)Ljava/util/List;";
});
known!(VM_SUPPORT = "jdk/internal/vm/VMSupport", vm_support {
    method SYSTEM_PROPERTIES = "serializePropertiesToByteArray" "()[B";
    method AGENT_PROPERTIES = "serializeAgentPropertiesToByteArray" "()[B";
});
known!(THREAD_DUMPER = "jdk/internal/vm/ThreadDumper", thread_dumper {
    method AS_TEXT = "dumpThreads" "(Ljava/lang/String;Z)[B";
    method AS_JSON = "dumpThreadsToJson" "(Ljava/lang/String;Z)[B";
}, since 21);
known!(MANAGEMENT_AGENT = "jdk/internal/agent/Agent", management_agent {
    method START = "startAgent" "()V";
    method START_LOCAL = "startLocalManagementAgent" "()V";
    method START_REMOTE = "startRemoteManagementAgent" "(Ljava/lang/String;)V";
    method STOP_REMOTE = "stopRemoteManagementAgent" "()V";
    method STATUS = "getManagementAgentStatus" "()Ljava/lang/String;";
    const MODULE: &str = "jdk.management.agent";
});
known!(COMMAND_INFO = "com/sun/management/internal/DiagnosticCommandInfo", command_info {
    method NEW = "<init>"
        "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V",
        before 25;
    method NEW_UNGUARDED = "<init>" "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V", since 25;
});
known!(ARGUMENT_INFO = "com/sun/management/internal/DiagnosticCommandArgumentInfo", argument_info {
    method NEW = "<init>" "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V";
});

known!(ANNOTATED = "java/lang/reflect/AnnotatedElement", annotated {
    method ANNOTATION = "getAnnotation" "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;";
});
known!(FLIGHT_EVENT = "jdk/jfr/Event");
known!(FLIGHT_RECORDER = "jdk/jfr/FlightRecorder", flight_recorder {
    method REGISTER = "register" "(Ljava/lang/Class;)V";
});
known!(REGISTERED = "jdk/jfr/Registered", registered {
    method VALUE = "value" "()Z";
});
