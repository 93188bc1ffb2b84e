//! The JNI function table. jni-sys gives the position of each name.

use super::references::{self, Object};
use super::{arrays, classes, exceptions, fields, invocation, linking, methods, objects, strings};

/// C function pointers.
#[repr(transparent)]
pub struct Table<const LEN: usize>(pub [*const (); LEN]);

// SAFETY: the pointers are to code.
unsafe impl<const LEN: usize> Sync for Table<LEN> {}

impl<const LEN: usize> Table<LEN> {
    /// Places each run of functions at its byte offset. Compilation fails unless they fill every entry after
    /// the reserved ones, once.
    pub const fn new(runs: &[(usize, &[*const ()])]) -> Self {
        let mut table = [std::ptr::null(); LEN];
        let mut run = 0;
        let mut next = runs[0].0 / size_of::<usize>();
        while run < runs.len() {
            let (offset, functions) = runs[run];
            assert!(offset == next * size_of::<usize>(), "a run is out of place");
            table.split_at_mut(next).1.split_at_mut(functions.len()).0.copy_from_slice(functions);
            run += 1;
            next += functions.len();
        }
        assert!(next == LEN);
        Self(table)
    }
}

/// A [`Table`] of runs, each after the name that its first function has in the struct `$names`.
macro_rules! functions {
    ($names:ty; $($name:ident: $run:tt,)*) => {
        Table::new(&[$((std::mem::offset_of!($names, $name), &functions!(@run $run))),*])
    };
    (@run [$($function:expr),*]) => { [$($function as *const ()),*] };
    (@run (primitives $module:ident::$function:ident $(, $first:ty)?)) => {
        functions!(@each $module::$function: $($first,)? u8, i8, u16, i16, i32, i64, f32, f64)
    };
    (@run (values $module:ident::$function:ident)) => { functions!(@run (primitives $module::$function, Object)) };
    (@each $module:ident::$function:ident: $($ty:ty),*) => { [$($module::$function::<$ty> as *const ()),*] };
    // For an object, each primitive type and `void`: the variadic, `va_list` and array forms.
    (@run (calls $word:tt, $real:tt)) => {
        *[functions!(@run $word), functions!(@run $word), functions!(@run $word), functions!(@run $word),
          functions!(@run $word), functions!(@run $word), functions!(@run $word),
          functions!(@run $real), functions!(@run $real), functions!(@run $word)].as_flattened().first_chunk::<30>().unwrap()
    };
}
pub(super) use functions;

// Defined in variadic.c. Only their addresses are taken here.
unsafe extern "C" {
    fn rvm_virtual_word();
    fn rvm_virtual_word_list();
    fn rvm_virtual_real();
    fn rvm_virtual_real_list();
    fn rvm_nonvirtual_word();
    fn rvm_nonvirtual_word_list();
    fn rvm_nonvirtual_real();
    fn rvm_nonvirtual_real_list();
    fn rvm_static_word();
    fn rvm_static_word_list();
    fn rvm_static_real();
    fn rvm_static_real_list();
    fn rvm_construct();
    fn rvm_construct_list();
}

pub type Functions = Table<{ size_of::<jni_sys::JNINativeInterface__24>() / size_of::<usize>() }>;

pub static FUNCTIONS: Functions = functions!(jni_sys::JNINativeInterface__24;
    GetVersion: [invocation::version],
    DefineClass: [classes::define],
    FindClass: [classes::find],
    FromReflectedMethod: [classes::from_reflected_method],
    FromReflectedField: [classes::from_reflected_field],
    ToReflectedMethod: [classes::to_reflected_method],
    GetSuperclass: [classes::superclass],
    IsAssignableFrom: [classes::is_assignable],
    ToReflectedField: [classes::to_reflected_field],
    Throw: [exceptions::throw],
    ThrowNew: [exceptions::throw_new],
    ExceptionOccurred: [exceptions::occurred],
    ExceptionDescribe: [exceptions::describe],
    ExceptionClear: [exceptions::clear],
    FatalError: [exceptions::fatal_error],
    PushLocalFrame: [references::push_local_frame],
    PopLocalFrame: [references::pop_local_frame],
    NewGlobalRef: [references::new_global],
    DeleteGlobalRef: [references::delete_global],
    DeleteLocalRef: [references::delete_local],
    IsSameObject: [references::is_same_object],
    NewLocalRef: [references::new_local],
    EnsureLocalCapacity: [references::ensure_local_capacity],
    AllocObject: [objects::alloc],
    NewObject: [rvm_construct, rvm_construct_list, methods::construct],
    GetObjectClass: [objects::class],
    IsInstanceOf: [objects::is_instance],
    GetMethodID: [methods::id::<false>],
    CallObjectMethod: (calls
        [rvm_virtual_word, rvm_virtual_word_list, methods::call_virtual::<u64>],
        [rvm_virtual_real, rvm_virtual_real_list, methods::call_virtual::<f64>]),
    CallNonvirtualObjectMethod: (calls
        [rvm_nonvirtual_word, rvm_nonvirtual_word_list, methods::call_nonvirtual::<u64>],
        [rvm_nonvirtual_real, rvm_nonvirtual_real_list, methods::call_nonvirtual::<f64>]),
    GetFieldID: [fields::id::<false>],
    GetObjectField: (values fields::get),
    SetObjectField: (values fields::set),
    GetStaticMethodID: [methods::id::<true>],
    CallStaticObjectMethod: (calls
        [rvm_static_word, rvm_static_word_list, methods::call_static::<u64>],
        [rvm_static_real, rvm_static_real_list, methods::call_static::<f64>]),
    GetStaticFieldID: [fields::id::<true>],
    GetStaticObjectField: (values fields::get),
    SetStaticObjectField: (values fields::set),
    NewString: [strings::new],
    GetStringLength: [strings::length],
    GetStringChars: [strings::chars],
    ReleaseStringChars: [strings::release],
    NewStringUTF: [strings::new_utf],
    GetStringUTFLength: [strings::utf_length],
    GetStringUTFChars: [strings::utf_chars],
    ReleaseStringUTFChars: [strings::release],
    GetArrayLength: [arrays::length],
    NewObjectArray: [arrays::new_of_objects],
    GetObjectArrayElement: [arrays::get_object],
    SetObjectArrayElement: [arrays::set_object],
    NewBooleanArray: (primitives arrays::new),
    GetBooleanArrayElements: (primitives arrays::elements),
    ReleaseBooleanArrayElements: (primitives arrays::release),
    GetBooleanArrayRegion: (primitives arrays::get_region),
    SetBooleanArrayRegion: (primitives arrays::set_region),
    RegisterNatives: [linking::register_natives],
    UnregisterNatives: [linking::unregister_natives],
    MonitorEnter: [objects::lock],
    MonitorExit: [objects::unlock],
    GetJavaVM: [invocation::get_vm],
    GetStringRegion: [strings::get_region],
    GetStringUTFRegion: [strings::get_utf_region],
    GetPrimitiveArrayCritical: [arrays::enter_critical],
    ReleasePrimitiveArrayCritical: [arrays::leave_critical],
    GetStringCritical: [strings::chars],
    ReleaseStringCritical: [strings::release],
    NewWeakGlobalRef: [references::new_weak],
    DeleteWeakGlobalRef: [references::delete_weak],
    ExceptionCheck: [exceptions::check],
    NewDirectByteBuffer: [objects::new_direct_buffer],
    GetDirectBufferAddress: [objects::direct_buffer_address],
    GetDirectBufferCapacity: [objects::direct_buffer_capacity],
    GetObjectRefType: [references::kind],
    GetModule: [classes::module],
    IsVirtualThread: [objects::is_virtual_thread],
    GetStringUTFLengthAsLong: [strings::long_utf_length],
);
