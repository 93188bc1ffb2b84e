//! The `JVM_*` functions, which the JDK's libraries import from `libjvm.so` and find in this executable.

use std::ffi::c_char;

use parking_lot::ReentrantMutex;

use super::env::{Env, Text};
use crate::base::config::config;
use crate::base::counters;
use crate::base::library::Library;
use crate::base::output::note;
use crate::execution::runtime::{self, throw};
use crate::gc::history::HISTORY;
use crate::objects::jdk::{KnownClass, exceptions};
use crate::objects::thread::Thread;
use crate::services::natives::clocks;

/// For the functions that are given no `JNIEnv`.
fn raise(class: &KnownClass, message: &str) {
    let Some(thread) = Thread::current() else {
        note!("{message}");
        std::process::abort()
    };
    Env::of(thread).run(|thread| runtime::throw_known(thread, class, Some(message)));
}

#[unsafe(export_name = "JVM_LoadLibrary")]
extern "C" fn load_library(path: Text, throws: u8) -> Library {
    let path = path.get().unwrap_or_default();
    Library::open(path).unwrap_or_else(|reason| {
        if throws != 0 {
            raise(&exceptions::UNSATISFIED_LINK, &format!("{}: {reason}", path.to_string_lossy()));
        }
        Library::default()
    })
}

#[unsafe(export_name = "JVM_UnloadLibrary")]
extern "C" fn unload_library(library: Library) {
    library.close();
}

#[unsafe(export_name = "JVM_FindLibraryEntry")]
extern "C" fn find_library_entry(library: Library, name: Text) -> usize {
    library.find(name.get().unwrap_or_default())
}

/// A Linux path is already in its native form.
#[unsafe(export_name = "JVM_NativePath")]
extern "C" fn native_path(path: *mut c_char) -> *mut c_char {
    path
}

type RawMonitor = ReentrantMutex<()>;

#[unsafe(export_name = "JVM_RawMonitorCreate")]
extern "C" fn create_monitor() -> Box<RawMonitor> {
    Box::default()
}

#[unsafe(export_name = "JVM_RawMonitorDestroy")]
extern "C" fn destroy_monitor(_: Box<RawMonitor>) {}

#[unsafe(export_name = "JVM_RawMonitorEnter")]
extern "C" fn enter_monitor(monitor: &RawMonitor) -> i32 {
    std::mem::forget(monitor.lock());
    0
}

#[unsafe(export_name = "JVM_RawMonitorExit")]
extern "C" fn exit_monitor(monitor: &RawMonitor) {
    // SAFETY: C code leaves only a monitor that it has entered, whose guard was forgotten.
    unsafe { monitor.force_unlock() }
}

#[unsafe(export_name = "JVM_CurrentTimeMillis")]
extern "C" fn current_time_millis() -> i64 {
    clocks::nanos(libc::CLOCK_REALTIME) / 1_000_000
}

#[unsafe(export_name = "JVM_NanoTime")]
extern "C" fn nano_time() -> i64 {
    clocks::nanos(libc::CLOCK_MONOTONIC)
}

/// The milliseconds since the last full collection, by which RMI decides to ask for one.
#[unsafe(export_name = "JVM_MaxObjectInspectionAge")]
extern "C" fn time_since_full_collection() -> i64 {
    let ended = HISTORY.lock().last_of_old.map_or(*counters::STARTED, |collection| collection.ended);
    ended.elapsed().as_millis() as i64
}

#[unsafe(export_name = "JVM_ActiveProcessorCount")]
extern "C" fn active_processor_count() -> i32 {
    config().processors as i32
}

/// Whether the JDK's libraries are part of the executable.
#[unsafe(export_name = "JVM_IsStaticallyLinked")]
extern "C" fn is_statically_linked() -> bool {
    false
}

/// HotSpot's management interface, through which `libmanagement` implements the beans' native methods. Those that
/// rvm supports are in `natives::management` and never get here, so the rest are refused.
#[unsafe(export_name = "JVM_GetManagement")]
extern "C" fn management() -> &'static [extern "C" fn(Env) -> usize; 64] {
    extern "C" fn refuse(env: Env) -> usize {
        env.attempt(|thread| {
            throw!(thread, UNSUPPORTED_OPERATION, "rvm does not support {}", thread.top_frame().method)
        })
    }
    extern "C" fn version(_: Env) -> usize {
        0x2003_0000
    }
    &const {
        let mut functions = [refuse as extern "C" fn(Env) -> usize; 64];
        functions[2] = version;
        functions
    }
}

/// Defines functions that throw an error naming themselves.
macro_rules! unsupported {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> usize {
            raise(&exceptions::UNSUPPORTED_OPERATION, concat!(stringify!($name), " cannot be called from C on rvm"));
            0
        }
    )*};
}

// The libraries will not load without these, but call them only from native methods that `natives` implements
// in Rust, and from HotSpot's verifier for old classes.
unsupported! {
    JVM_AddModuleExports JVM_AddModuleExportsToAll JVM_AddModuleExportsToAllUnnamed JVM_AddReadsModule JVM_AreNestMates
    JVM_ArrayCopy JVM_AssertionStatusDirectives JVM_BeforeHalt JVM_CallStackWalk JVM_ConstantPoolGetClassAt
    JVM_ConstantPoolGetClassAtIfLoaded JVM_ConstantPoolGetClassRefIndexAt JVM_ConstantPoolGetDoubleAt
    JVM_ConstantPoolGetFieldAt JVM_ConstantPoolGetFieldAtIfLoaded JVM_ConstantPoolGetFloatAt JVM_ConstantPoolGetIntAt
    JVM_ConstantPoolGetLongAt JVM_ConstantPoolGetMemberRefInfoAt JVM_ConstantPoolGetMethodAt
    JVM_ConstantPoolGetMethodAtIfLoaded JVM_ConstantPoolGetNameAndTypeRefIndexAt JVM_ConstantPoolGetNameAndTypeRefInfoAt
    JVM_ConstantPoolGetSize JVM_ConstantPoolGetStringAt JVM_ConstantPoolGetTagAt JVM_ConstantPoolGetUTF8At
    JVM_CurrentThread JVM_DefineArchivedModules JVM_DefineClassWithSource JVM_DefineModule JVM_DesiredAssertionStatus
    JVM_DumpClassListToFile JVM_DumpDynamicArchive JVM_DumpThreads JVM_FillInStackTrace JVM_FindClassFromBootLoader
    JVM_FindClassFromCaller JVM_FindClassFromClass JVM_FindLoadedClass JVM_FindPrimitiveClass JVM_FindSignal
    JVM_FreeMemory JVM_GC JVM_GetAllThreads JVM_GetAndClearReferencePendingList JVM_GetArrayElement JVM_GetArrayLength
    JVM_GetCPClassNameUTF JVM_GetCPFieldClassNameUTF JVM_GetCPFieldModifiers JVM_GetCPFieldSignatureUTF
    JVM_GetCPMethodClassNameUTF JVM_GetCPMethodModifiers JVM_GetCPMethodNameUTF JVM_GetCPMethodSignatureUTF
    JVM_GetCallerClass JVM_GetClassAccessFlags JVM_GetClassAnnotations JVM_GetClassCPEntriesCount JVM_GetClassCPTypes
    JVM_GetClassConstantPool JVM_GetClassContext JVM_GetClassDeclaredConstructors JVM_GetClassDeclaredFields
    JVM_GetClassDeclaredMethods JVM_GetClassFieldsCount JVM_GetClassInterfaces JVM_GetClassMethodsCount
    JVM_GetClassModifiers JVM_GetClassNameUTF JVM_GetClassSignature JVM_GetClassSigners JVM_GetClassTypeAnnotations
    JVM_GetDeclaredClasses JVM_GetDeclaringClass JVM_GetEnclosingMethodInfo JVM_GetExtendedNPEMessage
    JVM_GetFieldIxModifiers JVM_GetFieldTypeAnnotations JVM_GetInheritedAccessControlContext JVM_GetMethodIxArgsSize
    JVM_GetMethodIxByteCode JVM_GetMethodIxByteCodeLength JVM_GetMethodIxExceptionIndexes
    JVM_GetMethodIxExceptionTableEntry JVM_GetMethodIxExceptionTableLength JVM_GetMethodIxExceptionsCount
    JVM_GetMethodIxLocalsCount JVM_GetMethodIxMaxStack JVM_GetMethodIxModifiers JVM_GetMethodIxNameUTF
    JVM_GetMethodIxSignatureUTF JVM_GetMethodParameters JVM_GetMethodTypeAnnotations JVM_GetNanoTimeAdjustment
    JVM_GetNestHost JVM_GetNestMembers JVM_GetPermittedSubclasses JVM_GetPrimitiveArrayElement JVM_GetProperties
    JVM_GetProtectionDomain JVM_GetRandomSeedForDumping JVM_GetRecordComponents JVM_GetSimpleBinaryName
    JVM_GetStackAccessControlContext JVM_GetSystemPackage JVM_GetSystemPackages JVM_GetTemporaryDirectory
    JVM_GetVmArguments JVM_Halt JVM_HasReferencePendingList JVM_HoldsLock JVM_IHashCode JVM_InitAgentProperties
    JVM_InitClassName JVM_InitStackTraceElement JVM_InitStackTraceElementArray JVM_InitializeFromArchive
    JVM_InternString JVM_Interrupt JVM_InvokeMethod JVM_IsArrayClass JVM_IsCDSDumpingEnabled JVM_IsConstructorIx
    JVM_IsDumpingClassList JVM_IsHiddenClass JVM_IsInterface JVM_IsPrimitiveClass JVM_IsRecord JVM_IsSameClassPackage
    JVM_IsSharingEnabled JVM_IsThreadAlive
    JVM_IsUseContainerSupport JVM_IsVMGeneratedMethodIx JVM_LatestUserDefinedLoader
    JVM_LogLambdaFormInvoker JVM_LookupDefineClass JVM_LookupLambdaProxyClassFromArchive JVM_MaxMemory JVM_MoreStackWalk
    JVM_NewArray JVM_NewInstanceFromConstructor JVM_NewMultiArray JVM_PhantomReferenceRefersTo JVM_RaiseSignal
    JVM_ReferenceClear JVM_ReferenceRefersTo JVM_RegisterLambdaProxyClassForArchiving JVM_RegisterSignal JVM_ReleaseUTF
    JVM_ResumeThread JVM_SetArrayElement JVM_SetBootLoaderUnnamedModule JVM_SetClassSigners JVM_SetNativeThreadName
    JVM_SetPrimitiveArrayElement JVM_SetThreadPriority JVM_Sleep JVM_StartThread JVM_StopThread JVM_SupportsCX8
    JVM_SuspendThread JVM_TotalMemory JVM_WaitForReferencePendingList JVM_Yield
}

// The same, for the libraries of JDK 21 and 25.
unsupported! {
    JVM_AOTEndRecording JVM_ReferenceGet
    JVM_CreateThreadSnapshot JVM_CurrentCarrierThread JVM_EnsureMaterializedForStackWalk_func JVM_ExpandStackFrameInfo
    JVM_FindScopedValueBindings JVM_GetCDSConfigStatus JVM_GetClassFileVersion JVM_GetNextThreadIdOffset
    JVM_GetStackTrace JVM_IsContainerized JVM_IsContinuationsSupported JVM_IsFinalizationEnabled
    JVM_IsForeignLinkerSupported JVM_IsPreviewEnabled JVM_LoadZipLibrary JVM_NeedsClassInitBarrierForCDS
    JVM_PrintWarningAtDynamicAgentLoad JVM_RegisterContinuationMethods JVM_ReportFinalizationComplete
    JVM_ScopedValueCache JVM_SetCurrentThread JVM_SetScopedValueCache JVM_SetStackWalkContinuation JVM_SleepNanos
    JVM_TakeVirtualThreadListToUnblock JVM_VirtualThreadDisableSuspend JVM_VirtualThreadEnd JVM_VirtualThreadHideFrames
    JVM_VirtualThreadMount JVM_VirtualThreadPinnedEvent JVM_VirtualThreadStart JVM_VirtualThreadUnmount
}
