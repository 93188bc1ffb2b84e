//! The views as the execution core and the collector see them.

use std::sync::atomic::Ordering::Relaxed;

use super::collections::Collection;
use super::recording::{self, Activity};
use super::{
    ClassRef, MethodRef, PAST_BOOT, StorageRef, disassembly, dump, is_past_boot, patterns, perf_map, report, sampler,
    state_name, stats, trace, views, xlog,
};
use crate::base::config::config;
use crate::base::counters;
use crate::base::memory::Ptr;
use crate::base::output::note;
use crate::execution::hooks::{Compilation, Setback, Views};
use crate::execution::loading::Origin;
use crate::execution::runtime::inline_cache::{State, VirtualSite};
use crate::gc;
use crate::objects::thread::{Frame, Thread};

pub struct Inspector;

impl Views for Inspector {
    fn class_defined(&self, class: ClassRef, origin: Origin<'_>) {
        counters::CLASSES_LOADED.add(1);
        if !class.loader.is_boot() {
            PAST_BOOT.store(true, Relaxed);
        }
        let source = match origin {
            Origin::BootPath => "the boot path",
            Origin::Cache(_) => "the cache",
            Origin::Location(location) if !location.is_empty() => location,
            Origin::Location(_) | Origin::Generated | Origin::Vm => {
                dump::save(class);
                "generated code"
            }
        };
        tracing::info!(target: "class", %class, source, "loaded {class} from {source}");
        xlog::class_defined(class, source);
        sampler::finished(Activity::Loading);
    }

    fn inline_cache_changed(
        &self,
        (method, bci): (MethodRef, u16),
        site: Ptr<VirtualSite>,
        receivers: &mut dyn Iterator<Item = (ClassRef, MethodRef)>,
    ) {
        let all = std::cell::LazyCell::new(|| Vec::from_iter(receivers));
        let classes = || Vec::from_iter(all.iter().map(|(class, _)| class.to_string())).join(", ");
        let state = || state_name(site.state());
        tracing::info!(
            target: "ic", %method, bci, state = state(), receivers = classes(),
            "{method}@{bci} is {} calling {}: {}", state(), site.resolved, classes()
        );
        if recording::is_on() && site.state() == State::Megamorphic {
            recording::with(|recording| recording.add_overflow((method, bci), &all));
        }
    }

    fn wants_annotations(&self) -> bool {
        views().report.is_some() || !views().disassemble.is_empty() || views().logs_inlining
    }

    fn wants_graphs(&self, method: MethodRef) -> bool {
        patterns::DISASSEMBLED.include(method)
    }

    fn method_compiled(&self, compilation: Compilation) {
        // The log has just shown this event, and the other views may take a while.
        let at = views().report.is_some().then(recording::uptime);
        if views().perf_map {
            perf_map::add(&compilation);
        }
        disassembly::print_if_asked(&compilation);
        sampler::finished(Activity::Compiling);
        if let Some(at) = at {
            recording::with(|recording| recording.add_compilation(at, compilation));
        }
    }

    fn method_set_back(&self, method: MethodRef, setback: Setback<'_>) {
        if views().report.is_some() {
            let at = recording::uptime();
            recording::with(|recording| recording.add_setback(method, at, setback));
        }
    }

    fn vm_exits(&self, status: i32) {
        if self.wants_annotations() {
            // The optimiser's thread needs this lock for each task. So it finishes the one in hand and starts no other,
            // which the log would show and the report would lack.
            std::mem::forget(gc::hold_classes());
        }
        trace::finish();
        disassembly::finish();
        report::write(status);
        if config().stats {
            for line in stats::lines() {
                note!("{line}");
            }
        }
    }

    fn is_traced(&self, method: MethodRef) -> bool {
        patterns::TRACED.include(method)
    }

    fn trace_step(&self, thread: &Thread, frame: Frame) {
        trace::step(thread, frame);
    }

    fn trace_call(&self, thread: &Thread, frame: Frame, target: MethodRef) {
        trace::call(thread, frame, target);
    }

    fn trace_exception(&self, thread: &Thread, frame: Frame, handler: Option<usize>) {
        trace::exception(thread, frame, handler);
    }
}

impl gc::Listener for Inspector {
    fn unloading(&self, is_dead: &dyn Fn(StorageRef) -> bool) {
        recording::with(|recording| recording.forget(is_dead));
    }

    fn collected(&self, summary: &gc::Summary) {
        let &gc::Summary { kind, reason, pause, before, after, capacity } = summary;
        let full = matches!(kind, gc::Kind::Full);
        if is_past_boot() {
            recording::with(|recording| {
                let number = counters::YOUNG_PAUSES.count.get() + counters::FULL_PAUSES.count.get() - 1;
                let (at, nanos) = (recording::uptime(), pause.as_nanos() as u64);
                recording.collections.add(Collection { number, at, nanos, full, reason, before, after, capacity });
            });
        }
        sampler::finished(Activity::Collecting);
        xlog::collected(full, reason, pause, [before, after, capacity]);
    }
}
