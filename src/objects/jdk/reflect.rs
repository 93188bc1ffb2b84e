//! The objects of core reflection, which the VM fills in.

use super::{KnownClass, KnownMethod, known};

known!(METHOD = "java/lang/reflect/Method", method {
    field CLASS: Option<Ref> = "clazz";
    field SLOT: i32 = "slot";
    field NAME: Option<Ref> = "name";
    field RETURN_TYPE: Option<Ref> = "returnType";
    field PARAMETER_TYPES: Option<Ref> = "parameterTypes";
    field EXCEPTION_TYPES: Option<Ref> = "exceptionTypes";
    field MODIFIERS: i32 = "modifiers";
    field SIGNATURE: Option<Ref> = "signature";
    field ANNOTATIONS: Option<Ref> = "annotations";
    field PARAMETER_ANNOTATIONS: Option<Ref> = "parameterAnnotations";
    field ANNOTATION_DEFAULT: Option<Ref> = "annotationDefault";
    method INVOKE = "invoke" "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;";
});
known!(CONSTRUCTOR = "java/lang/reflect/Constructor", constructor {
    field CLASS: Option<Ref> = "clazz";
    field SLOT: i32 = "slot";
    field PARAMETER_TYPES: Option<Ref> = "parameterTypes";
    field EXCEPTION_TYPES: Option<Ref> = "exceptionTypes";
    field MODIFIERS: i32 = "modifiers";
    field SIGNATURE: Option<Ref> = "signature";
    field ANNOTATIONS: Option<Ref> = "annotations";
    field PARAMETER_ANNOTATIONS: Option<Ref> = "parameterAnnotations";
});
known!(FIELD = "java/lang/reflect/Field", field {
    field CLASS: Option<Ref> = "clazz";
    field SLOT: i32 = "slot";
    field NAME: Option<Ref> = "name";
    field TYPE: Option<Ref> = "type";
    field MODIFIERS: i32 = "modifiers";
    field TRUSTED_FINAL: bool = "trustedFinal";
    field SIGNATURE: Option<Ref> = "signature";
    field ANNOTATIONS: Option<Ref> = "annotations";
});
known!(PARAMETER = "java/lang/reflect/Parameter", parameter {
    field NAME: Option<Ref> = "name";
    field MODIFIERS: i32 = "modifiers";
    field EXECUTABLE: Option<Ref> = "executable";
    field INDEX: i32 = "index";
});
known!(RECORD = "java/lang/Record");
known!(RECORD_COMPONENT = "java/lang/reflect/RecordComponent", record_component {
    field CLASS: Option<Ref> = "clazz";
    field NAME: Option<Ref> = "name";
    field TYPE: Option<Ref> = "type";
    field ACCESSOR: Option<Ref> = "accessor";
    field SIGNATURE: Option<Ref> = "signature";
    field ANNOTATIONS: Option<Ref> = "annotations";
    field TYPE_ANNOTATIONS: Option<Ref> = "typeAnnotations";
});
known!(CONSTANT_POOL = "jdk/internal/reflect/ConstantPool", constant_pool {
    /// The mirror of the pool's class.
    field OWNER: Option<Ref> = "constantPoolOop";
});
known!(METHOD_ACCESSOR = "jdk/internal/reflect/MethodAccessorImpl");
known!(CONSTRUCTOR_ACCESSOR = "jdk/internal/reflect/ConstructorAccessorImpl");

known!(ACCESSOR_FACTORY = "jdk/internal/reflect/MethodHandleAccessorFactory", accessor_factory {
    method IS_NATIVE_ONLY = "useNativeAccessor" "(Ljava/lang/reflect/Executable;)Z";
    method INITIALIZE = "ensureClassInitialized" "(Ljava/lang/Class;)V";
    method MAKE_GENERIC = "makeTarget" "(Ljava/lang/invoke/MethodHandle;ZZ)Ljava/lang/invoke/MethodHandle;";
    /// An accessor passes up to this many arguments to its handle one by one, and any more as an array.
    const SPREAD_ARGUMENTS: usize = 3;
}, since 21);
known!(METHOD_HANDLE_ACCESSOR = "jdk/internal/reflect/DirectMethodHandleAccessor", since 21);
known!(CONSTRUCTOR_HANDLE_ACCESSOR = "jdk/internal/reflect/DirectConstructorHandleAccessor", constructor_accessor {
    method NEW = "<init>" "(Ljava/lang/reflect/Constructor;Ljava/lang/invoke/MethodHandle;)V";
    method NATIVE = "nativeAccessor" "(Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;";
}, since 21);
known!(FIELD_HANDLE_ACCESSOR = "jdk/internal/reflect/MethodHandleFieldAccessorImpl", since 21);
known!(SHARED_SECRETS = "jdk/internal/access/SharedSecrets", shared_secrets {
    method INVOKE_ACCESS = "getJavaLangInvokeAccess" "()Ljdk/internal/access/JavaLangInvokeAccess;";
});
known!(INVOKE_ACCESS = "jdk/internal/access/JavaLangInvokeAccess", invoke_access {
    method FIND_STATIC = "findStatic"
        "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;", since 21;
    method FIND_VIRTUAL = "findVirtual"
        "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;", since 21;
});

macro_rules! field_accessors {
    ($($ty:literal)*) => {
        [$({
            static CLASS: KnownClass = KnownClass::new(concat!("jdk/internal/reflect/MethodHandle", $ty, "FieldAccessorImpl"));
            static NEW: KnownMethod = KnownMethod::new(
                &CLASS,
                "<init>",
                "(Ljava/lang/reflect/Field;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodHandle;ZZ)V",
            );
            &NEW
        }),*]
    };
}

/// The constructors of [`FIELD_HANDLE_ACCESSOR`]'s subclasses, in the order of `FieldType`.
pub static NEW_FIELD_ACCESSOR: [&KnownMethod; 9] =
    field_accessors!("Boolean" "Byte" "Character" "Short" "Integer" "Long" "Float" "Double" "Object");
