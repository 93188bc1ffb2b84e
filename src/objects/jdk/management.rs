//! What the management beans' natives know of the JDK.

use super::known;

known!(VM_MANAGEMENT = "sun/management/VMManagementImpl", supports {
    field COMPILATION_TIME: bool = "compTimeMonitoringSupport";
    field OWN_CPU_TIME: bool = "currentThreadCpuTimeSupport";
    field OTHERS_CPU_TIME: bool = "otherThreadCpuTimeSupport";
    field DIAGNOSTIC_COMMANDS: bool = "remoteDiagnosticCommandsSupport";
    field MONITOR_USAGE: bool = "objectMonitorUsageSupport";
    field SYNCHRONIZER_USAGE: bool = "synchronizerUsageSupport";
    field ALLOCATED_BYTES: bool = "threadAllocatedMemorySupport";
});
known!(THREAD_INFO = "java/lang/management/ThreadInfo", thread_info {
    method NEW = "<init>" "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    /// Set in a thread's status while it runs C code.
    const IN_NATIVE: i32 = 0x40_0000;
});
known!(OWNABLE_SYNCHRONIZER = "java/util/concurrent/locks/AbstractOwnableSynchronizer", ownable_synchronizer {
    field OWNER: Option<Ref> = "exclusiveOwnerThread";
});
known!(MEMORY_USAGE = "java/lang/management/MemoryUsage", memory_usage {
    method NEW = "<init>" "(JJJJ)V";
});
known!(POOL_BEAN = "java/lang/management/MemoryPoolMXBean");
known!(MANAGER_BEAN = "java/lang/management/MemoryManagerMXBean");
known!(POOL = "sun/management/MemoryPoolImpl", pool {
    field NAME: Option<Ref> = "name";
    method NEW = "<init>" "(Ljava/lang/String;ZJJ)V";
});
known!(SENSOR = "sun/management/Sensor", sensor {
    method TRIGGER = "trigger" "(ILjava/lang/management/MemoryUsage;)V";
    method CLEAR = "clear" "()V";
});
known!(MANAGER = "sun/management/MemoryManagerImpl", manager {
    field NAME: Option<Ref> = "name";
    method NEW = "<init>" "(Ljava/lang/String;)V";
});
known!(COLLECTOR = "sun/management/GarbageCollectorImpl", collector {
    method NEW = "<init>" "(Ljava/lang/String;)V";
});
known!(EXTENDED_COLLECTOR = "com/sun/management/internal/GarbageCollectorExtImpl", extended_collector {
    method NEW = "<init>" "(Ljava/lang/String;)V";
    method INFO_BUILDER = "getGcInfoBuilder" "()Lcom/sun/management/internal/GcInfoBuilder;";
    method NOTIFY = "createGCNotification" "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V";
});
known!(MEMORY = "sun/management/MemoryImpl", memory {
    method POOLS = "getMemoryPools" "()[Ljava/lang/management/MemoryPoolMXBean;";
    method MANAGERS = "getMemoryManagers" "()[Ljava/lang/management/MemoryManagerMXBean;";
});
known!(GC_INFO = "com/sun/management/GcInfo", gc_info {
    method NEW = "<init>" "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V";
});
