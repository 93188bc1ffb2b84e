//! Frames of optimised code. Each stands for one or more of the interpreter's, which its site describes.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use rvm_abi::layout::{FrameShape, Position};
use rvm_abi::sites::{ObjectOrigin, Site, SiteTable, Source};

use super::FramePointer;
use crate::base::memory::Ptr;
use crate::objects::heap::{Ref, RootSlot, Slot, WEAK_GLOBALS};
use crate::objects::metadata::{ClassRef, MethodRef};

/// By the number in a position.
static CODE: [AtomicPtr<OptimisedCode>; OptimisedCode::NUMBERS] = [const { AtomicPtr::new(std::ptr::null_mut()) }; _];

/// What reading a frame needs of its code.
pub struct OptimisedCode {
    pub table: SiteTable,
    /// Once it is not, each of its frames is deoptimised before it runs again.
    pub is_valid: AtomicBool,
    /// How many collections have found a frame with references in dead locals.
    pub sightings: AtomicU32,
    /// By site, a weak root for [`OptimisedFrame::anchor`].
    anchors: OnceLock<Box<[OnceLock<RootSlot>]>>,
}

impl OptimisedCode {
    pub const NUMBERS: usize = 1 << u16::BITS;

    pub fn register(number: u16, table: SiteTable) -> &'static Self {
        let (is_valid, sightings) = (AtomicBool::new(true), AtomicU32::new(0));
        let code = Box::leak(Box::new(Self { table, is_valid, sightings, anchors: OnceLock::new() }));
        let earlier = CODE[usize::from(number)].swap(code, Release);
        assert!(earlier.is_null(), "two pieces of code have one number");
        code
    }

    /// # Safety
    /// The code must be registered, have no frames, and never be used again.
    pub unsafe fn unregister(number: u16) {
        // SAFETY: `register` made the box, and the caller vouches that nothing refers to it.
        let code = unsafe { Box::from_raw(CODE[usize::from(number)].swap(std::ptr::null_mut(), Acquire)) };
        for slot in code.anchor_slots() {
            WEAK_GLOBALS.lock().remove(slot);
        }
    }

    /// Whether some continuation may hold one of its frames. The world must be stopped.
    pub fn may_have_frozen_frames(&self) -> bool {
        self.anchor_slots().any(|slot| slot.get().is_some())
    }

    fn anchor_slots(&self) -> impl Iterator<Item = RootSlot> {
        self.anchors.get().into_iter().flatten().filter_map(|slot| slot.get().copied())
    }
}

/// It must not be used once the frame has gone.
#[derive(Clone, Copy)]
pub struct OptimisedFrame {
    pub number: u16,
    pub code: &'static OptimisedCode,
    pub site: &'static Site,
    /// The caller's frame pointer.
    pub base: FramePointer,
}

impl OptimisedFrame {
    /// # Safety
    /// A frame must end at `pointer`, and be at `position`.
    #[inline]
    pub(super) unsafe fn at(pointer: FramePointer, position: Position) -> Option<Self> {
        let (number, site) = position.as_optimised()?;
        // SAFETY: code stays registered while it has a frame.
        let code = unsafe { &*CODE[usize::from(number)].load(Acquire) };
        let site = &code.table.sites[site];
        Some(Self { number, code, site, base: pointer.below(code.table.frame_size_at(site)) })
    }

    pub fn is_valid(self) -> bool {
        self.code.is_valid.load(Acquire)
    }

    /// `None` for an object that has been removed.
    pub fn read(self, source: Source) -> Option<Slot> {
        let table = &self.code.table;
        match source {
            // SAFETY: the table names only words of the frame.
            Source::Word(word) => Some(unsafe { self.base.slot(FrameShape::argument(word)) }),
            Source::Bits(index) | Source::Mirror(index) => Some(Slot(table.constants[usize::from(index)])),
            // SAFETY: the constant is the address of one of the code's words.
            Source::Cell(index) => Some(unsafe { (table.constants[usize::from(index)] as *const Slot).read() }),
            Source::Object(index) => match table.objects_at(self.site)[usize::from(index)].origin {
                ObjectOrigin::Existing(source) => self.read(source),
                _ => None,
            },
        }
    }

    /// The words with live references, and those with references that only dead locals hold.
    pub fn roots(self) -> [impl ExactSizeIterator<Item = RootSlot>; 2] {
        let (live, kept) = self.code.table.references_at(self.site);
        // SAFETY: these are the frame's reference map.
        [live, kept].map(|words| words.iter().map(move |&word| unsafe { self.base.root(FrameShape::argument(word)) }))
    }

    /// The object that every frozen frame at this site holds, if there is one. It keeps their `constants` and `methods`
    /// alive, and tells the code that it has such frames.
    #[inline]
    pub fn anchor(self) -> Option<Ref> {
        self.code.anchors.get()?[self.site_index()].get()?.get()
    }

    /// Makes `anchor` the site's, unless another thread has been quicker, and returns the one that is.
    pub fn publish_anchor(self, anchor: Ref) -> Ref {
        let slots = self.code.anchors.get_or_init(|| self.code.table.sites.iter().map(|_| OnceLock::new()).collect());
        let mut weak_roots = WEAK_GLOBALS.lock();
        let slot = slots[self.site_index()].get_or_init(|| weak_roots.add(None));
        let anchor = slot.get().unwrap_or(anchor);
        slot.set(Some(anchor));
        anchor
    }

    #[inline]
    fn site_index(self) -> usize {
        (std::ptr::from_ref(self.site) as usize - self.code.table.sites.as_ptr() as usize) / size_of::<Site>()
    }

    /// Those of the interpreter's frames that it stands for.
    pub fn methods(self) -> impl Iterator<Item = MethodRef> {
        // SAFETY: the methods of a site at which a frame has stopped stay loaded.
        self.code.table.frames_at(self.site).map(|record| unsafe { Ptr::at(record.method) })
    }

    /// The constants that deoptimising the frame would need, and the mirrors of the objects that it would make.
    pub fn constants(self) -> impl Iterator<Item = Ref> {
        let table = &self.code.table;
        let objects = table.objects_at(self.site).iter();
        let ranges =
            table.frames_at(self.site).map(|frame| &frame.values).chain(objects.clone().map(|object| &object.values));
        let named = ranges
            .flat_map(|range| table.values_in(range))
            .filter(|(_, source)| matches!(source, Source::Mirror(_) | Source::Cell(_)));
        // SAFETY: these sources are references.
        let named = named.filter_map(move |&(_, source)| unsafe { Ref::new(self.read(source)?.0 as usize) });
        named.chain(objects.filter_map(|object| match object.origin {
            ObjectOrigin::Instance { class } | ObjectOrigin::Array { class, .. } => {
                // SAFETY: this very method has kept the class loaded.
                let class: ClassRef = unsafe { Ptr::at(class) };
                Some(class.mirror())
            }
            _ => None,
        }))
    }
}
