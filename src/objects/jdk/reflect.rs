//! The objects of core reflection, which the VM fills in.

use super::known;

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
