//! How many instances each class has, in the layout of `jmap -histo`.

use std::cmp::Reverse;
use std::fmt::Write;

use hashbrown::HashMap;

use super::objects;
use crate::objects::metadata::ClassRef;
use crate::objects::thread::World;

pub fn text(world: &World) -> String {
    let mut totals: HashMap<ClassRef, (u64, usize)> = HashMap::new();
    objects::for_each_object(world, |object| {
        let (count, bytes) = totals.entry(object.class()).or_default();
        *count += 1;
        *bytes += object.size();
    });
    let mut rows: Vec<_> =
        totals.iter().map(|(&class, &(count, bytes))| (Reverse(bytes), name(class), count)).collect();
    rows.sort_unstable();
    let mut text = format!(" num     #instances         #bytes  class name (module)\n{}\n", "-".repeat(55));
    for (number, (Reverse(bytes), name, count)) in (1..).zip(rows) {
        _ = writeln!(text, "{number:4}: {count:13} {bytes:14}  {name}");
    }
    let (count, bytes) = totals.values().fold((0, 0), |sum, row| (sum.0 + row.0, sum.1 + row.1));
    _ = writeln!(text, "Total {count:13} {bytes:14}");
    text
}

fn name(class: ClassRef) -> String {
    let module = class.module();
    let Some(name) = module.name else { return class.to_string() };
    let version = module.version.get().map(|version| format!("@{}", String::from_utf8_lossy(version)));
    format!("{class} ({}{})", String::from_utf8_lossy(&name), version.unwrap_or_default())
}
