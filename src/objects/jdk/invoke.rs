//! What the VM knows of `java.lang.invoke`, and of the bootstrap methods whose work it does itself.

use super::known;

known!(METHOD_HANDLE = "java/lang/invoke/MethodHandle", method_handle {
    field TYPE: Option<Ref> = "type";
    field FORM: Option<Ref> = "form";
    const INVOKE_EXACT: &[u8] = b"invokeExact";
    const INVOKE_BASIC: &[u8] = b"invokeBasic";
    const LINK_TO_STATIC: &[u8] = b"linkToStatic";
    const LINK_TO_SPECIAL: &[u8] = b"linkToSpecial";
    const LINK_TO_VIRTUAL: &[u8] = b"linkToVirtual";
    const LINK_TO_INTERFACE: &[u8] = b"linkToInterface";
});
known!(LAMBDA_FORM = "java/lang/invoke/LambdaForm", lambda_form {
    field ENTRY: Option<Ref> = "vmentry";
});
known!(METHOD_TYPE = "java/lang/invoke/MethodType", method_type {
    field RESULT: Option<Ref> = "rtype";
    field PARAMETERS: Option<Ref> = "ptypes";
});
known!(CALL_SITE = "java/lang/invoke/CallSite", call_site {
    volatile TARGET: Option<Ref> = "target";
});
known!(MEMBER_NAME = "java/lang/invoke/MemberName", member_name {
    /// The address of the method or field that the name has been resolved to.
    injected TARGET: i32 = 0;
    field CLASS: Option<Ref> = "clazz";
    field NAME: Option<Ref> = "name";
    field TYPE: Option<Ref> = "type";
    field FLAGS: i32 = "flags";
    const IS_METHOD: i32 = 0x1_0000;
    const IS_CONSTRUCTOR: i32 = 0x2_0000;
    const IS_FIELD: i32 = 0x4_0000;
    const CALLER_SENSITIVE: i32 = 0x10_0000;
    const TRUSTED_FINAL: i32 = 0x20_0000;
    const HIDDEN: i32 = 0x40_0000;
    const REFERENCE_KIND_SHIFT: u32 = 24;
});
known!(RESOLVED_METHOD = "java/lang/invoke/ResolvedMethodName", resolved_method {
    /// The address of the method, which `ANCHOR` keeps loaded.
    injected TARGET: i32 = 0;
    injected ANCHOR: Option<Ref> = 1;
    field CLASS: Option<Ref> = "vmholder", since 25;
});
known!(METHOD_HANDLE_NATIVES = "java/lang/invoke/MethodHandleNatives", method_handle_natives {
    method FIND_METHOD_TYPE = "findMethodHandleType" "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    method LINK_HANDLE_CONSTANT = "linkMethodHandleConstant"
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;";
    /// These two take the constant's index after the class.
    method LINK_INDEXED_CONSTANT = "linkDynamicConstant"
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
        before 21;
    method LINK_INDEXED_CALL_SITE = "linkCallSite"
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)\
         Ljava/lang/invoke/MemberName;", before 21;
    method LINK_DYNAMIC_CONSTANT = "linkDynamicConstant"
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
        since 21;
    method LINK_CALL_SITE = "linkCallSite"
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;[Ljava/lang/Object;)\
         Ljava/lang/invoke/MemberName;", since 21;
    method LINK_METHOD = "linkMethod"
        "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)\
         Ljava/lang/invoke/MemberName;";
    /// The lookup mode of `MethodHandles.publicLookup()`.
    const UNCONDITIONAL: i32 = 0x20;
});

/// The kinds of method handle (JVMS §5.4.3.5).
pub mod reference_kind {
    pub const GET_FIELD: u8 = 1;
    pub const GET_STATIC: u8 = 2;
    pub const PUT_FIELD: u8 = 3;
    pub const PUT_STATIC: u8 = 4;
    pub const INVOKE_VIRTUAL: u8 = 5;
    pub const INVOKE_STATIC: u8 = 6;
    pub const INVOKE_SPECIAL: u8 = 7;
    pub const NEW_INVOKE_SPECIAL: u8 = 8;
    pub const INVOKE_INTERFACE: u8 = 9;
}

known!(LAMBDA_METAFACTORY = "java/lang/invoke/LambdaMetafactory", lambda_metafactory {
    method METAFACTORY = "metafactory"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
         Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)\
         Ljava/lang/invoke/CallSite;";
    method ALT_METAFACTORY = "altMetafactory"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)\
         Ljava/lang/invoke/CallSite;";
    const SERIALIZABLE: i32 = 1;
    const MARKERS: i32 = 2;
    const BRIDGES: i32 = 4;
    /// The starts of the names of the system properties that change what the metafactory does.
    const PROPERTY_PREFIXES: [&[u8]; 2] = [b"jdk.internal.lambda.", b"jdk.invoke.LambdaMetafactory."];
});
known!(SERIALIZED_LAMBDA = "java/lang/invoke/SerializedLambda", serialized_lambda {
    method NEW = "<init>"
        "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;Ljava/lang/String;\
         Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V";
});
known!(NUMBER = "java/lang/Number");

known!(STRING_CONCAT_FACTORY = "java/lang/invoke/StringConcatFactory", string_concat_factory {
    method MAKE_CONCAT = "makeConcat"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;)\
         Ljava/lang/invoke/CallSite;";
    method MAKE_CONCAT_WITH_CONSTANTS = "makeConcatWithConstants"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/String;\
         [Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
    const ARGUMENT_TAG: u16 = 1;
    const CONSTANT_TAG: u16 = 2;
    const MAX_SLOTS: u16 = 200;
});
known!(STRING_CONCAT_HELPER = "java/lang/StringConcatHelper", string_concat_helper {
    method STRING_OF = "stringOf" "(Ljava/lang/Object;)Ljava/lang/String;";
});

known!(OBJECT_METHODS = "java/lang/runtime/ObjectMethods", object_methods {
    method BOOTSTRAP = "bootstrap"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;\
         Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;";
});
known!(OBJECTS = "java/util/Objects", objects {
    method EQUALS = "equals" "(Ljava/lang/Object;Ljava/lang/Object;)Z";
    method HASH_CODE = "hashCode" "(Ljava/lang/Object;)I";
    method CHECK_INDEX = "checkIndex" "(II)I";
    method REQUIRE_NON_NULL = "requireNonNull" "(Ljava/lang/Object;)Ljava/lang/Object;";
    method TO_STRING = "toString" "(Ljava/lang/Object;)Ljava/lang/String;";
});

known!(SWITCH_BOOTSTRAPS = "java/lang/runtime/SwitchBootstraps", switch_bootstraps {
    method TYPE_SWITCH = "typeSwitch"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)\
         Ljava/lang/invoke/CallSite;", since 21;
    method ENUM_SWITCH = "enumSwitch"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)\
         Ljava/lang/invoke/CallSite;", since 21;
});
known!(CONSTANT_BOOTSTRAPS = "java/lang/invoke/ConstantBootstraps", constant_bootstraps {
    method INVOKE = "invoke"
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;\
         [Ljava/lang/Object;)Ljava/lang/Object;";
});
known!(CLASS_DESC = "java/lang/constant/ClassDesc", class_desc {
    method OF = "of" "(Ljava/lang/String;)Ljava/lang/constant/ClassDesc;";
});
known!(ENUM_DESC = "java/lang/Enum$EnumDesc", enum_desc {
    method OF = "of" "(Ljava/lang/constant/ClassDesc;Ljava/lang/String;)Ljava/lang/Enum$EnumDesc;";
});
known!(ENUM = "java/lang/Enum", enumeration {
    method NAME = "name" "()Ljava/lang/String;";
});

known!(VALUE_CONVERSIONS = "sun/invoke/util/ValueConversions", value_conversions {
    /// With a wrapper's simple name after it, a method that takes an object and whether it may be narrowed.
    const UNBOX: &str = "unbox";
});
known!(UNSAFE = "jdk/internal/misc/Unsafe", unsafe_access {
    field INSTANCE: Option<Ref> = "theUnsafe";
    method ALLOCATE = "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;";
    method INITIALIZE = "ensureClassInitialized" "(Ljava/lang/Class;)V";
});
known!(VAR_HANDLE = "java/lang/invoke/VarHandle", var_handle {
    field EXACT: bool = "exact";
    /// The name and descriptor of a field of `Unsafe`.
    const UNSAFE_INSTANCE: (&[u8], &[u8]) = (b"theUnsafe", b"Ljdk/internal/misc/Unsafe;");
    /// Those of fields that several subclasses declare.
    const OFFSET: (&[u8], &[u8]) = (b"fieldOffset", b"J");
    const RECEIVER_TYPE: (&[u8], &[u8]) = (b"receiverType", b"Ljava/lang/Class;");
    const FIELD_TYPE: (&[u8], &[u8]) = (b"fieldType", b"Ljava/lang/Class;");
    const COMPONENT_TYPE: (&[u8], &[u8]) = (b"componentType", b"Ljava/lang/Class;");
    const STATIC_BASE: (&[u8], &[u8]) = (b"base", b"Ljava/lang/Object;");
    const BIG_ENDIAN: (&[u8], &[u8]) = (b"be", b"Z");
    /// A subclass is named by its type in the plural, and then by what it accesses: `VarHandleInts$Array`.
    const INSTANCE_FIELD: &str = "FieldInstance";
    const STATIC_FIELD: &str = "FieldStatic";
    const ARRAY: &str = "Array";
    const VIEW_PREFIX: &str = "ByteArrayAs";
    const ARRAY_VIEW: &str = "ArrayHandle";
    /// How `Unsafe` and those subclasses spell each `FieldType`.
    const TYPE_NAMES: [&str; 9] = ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Reference"];
    /// What may end the name of an access mode, and of the method of `Unsafe` that does the same.
    const ORDERINGS: [&str; 5] = ["Volatile", "Acquire", "Release", "Opaque", "Plain"];
});
known!(DIRECT_METHOD_HANDLE = "java/lang/invoke/DirectMethodHandle", direct_method_handle {
    field MEMBER: Option<Ref> = "member";
});
known!(FIELD_HANDLE = "java/lang/invoke/DirectMethodHandle$Accessor", field_handle {
    field OFFSET: i32 = "fieldOffset";
});
