//! What JVMTI alone uses of the JDK.

use super::known;
use crate::objects::heap::Ref;

known!(MODULES = "jdk/internal/module/Modules", modules {
    method ADD_READS = "addReads" "(Ljava/lang/Module;Ljava/lang/Module;)V";
    method ADD_EXPORTS = "addExports" "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
    method ADD_OPENS = "addOpens" "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
    method ADD_USES = "addUses" "(Ljava/lang/Module;Ljava/lang/Class;)V";
    method ADD_PROVIDES = "addProvides" "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V";
});
known!(CLASS_LOADERS = "jdk/internal/loader/ClassLoaders", class_loaders {
    field PLATFORM: Option<Ref> = "PLATFORM_LOADER";
    field APPLICATION: Option<Ref> = "APP_LOADER";
});

/// The platform and application loaders, which have modules even before they have classes.
pub fn built_in_loaders() -> impl Iterator<Item = Ref> {
    let statics = CLASS_LOADERS.get().mirror();
    [statics.get(&class_loaders::PLATFORM), statics.get(&class_loaders::APPLICATION)].into_iter().flatten()
}
