//! Whether a run that is ending should have an image built.
//!
//! The unit of gain and of cost is a method: a run saves about as much for each that it finds ready, and a builder
//! spends about as much for each that it puts in.

use std::io;

use super::image::Refusal;
use super::jars::Stamp;
use super::ledger::Ledger;
use super::{Contents, FEW_METHODS, Session, adoption, catalogue};
use crate::base::counters;
use crate::base::memory::hash;
use crate::objects::metadata::{ClassRef, registry};
use crate::objects::thread::World;

/// A program with fewer methods than this outside the boot loader is little more than a `main`. Most run only once.
const FEW_OWN_METHODS: usize = 50;
/// How often a program must run to get an image that would gain it little, or for which no allowance is left.
const RUNS_OF_A_HABIT: u64 = 6;
/// Edits are taken to be over when this many runs have had the same ones.
const RUNS_WITHOUT_EDITS: u64 = 4;
/// While edits go on, an image is built again when they have cost this many times its size.
const LOSS_PER_BUILD: u64 = 4;
/// Having a loader read a class costs about as much as preparing this many methods.
const METHODS_PER_READ: u64 = 4;

/// Why a run could have done better.
pub enum Lack {
    /// No image was made for its program.
    Image,
    /// The image that it borrowed serves it well, but not as well as its own would.
    Fit,
    /// Its image is damaged, or it went well beyond it.
    Contents,
    /// What its image holds has been edited.
    Freshness(Edits),
}

pub struct Edits {
    /// The methods that they cost this run.
    loss: u64,
    /// A hash of the edited classes and jars.
    state: u32,
}

/// What the run lacked that a builder could supply.
pub fn lack(session: &Session, world: &World) -> Option<Lack> {
    match (&session.refusal, &session.restored) {
        (None, image) => lack_of(image.as_ref()?, world),
        // An earlier run's builder has finished during this run.
        (Some(_), _) if session.store.was_written_since(&session.keys.program, session.looked) => None,
        (Some(Refusal::Missing), Some(image)) if session.loan.is_some() => {
            let adopted = counters::CLASSES_ADOPTED.get();
            let serves_ill = adopted < image.predicted / 3 || lack_of(image, world).is_some();
            Some(if serves_ill { Lack::Image } else { Lack::Fit })
        }
        (Some(Refusal::Missing), _) => Some(Lack::Image),
        (Some(refusal), _) => refusal.is_curable().then_some(Lack::Contents),
    }
}

fn lack_of(image: &Contents, _: &World) -> Option<Lack> {
    if counters::OPTIMISATIONS.count.get() > image.profiled * 2 + 10 {
        return Some(Lack::Contents);
    }
    let mut edits = Edits { loss: 0, state: 0 };
    let lasting = counters::METHODS_PREPARED.get().saturating_sub(counters::METHODS_UNLOADED.get());
    let tolerated = image.methods_left_out + image.methods / 20 + 50;
    if lasting > tolerated {
        for class in adoption::mispredicted() {
            edits.loss += prepared_methods(class) as u64;
            edits.state ^= hash(&class.source.bytes);
        }
        if lasting > tolerated + edits.loss {
            return Some(Lack::Contents);
        }
    }
    let read = counters::CLASSES_IN_UNKNOWN_JARS.get();
    if read > image.classes / 20 {
        let files = catalogue::methods_by_source().into_iter().filter_map(|(path, _)| path?.metadata().ok());
        let stamps = files.filter(|file| file.is_file()).map(|file| Stamp::of(&file));
        let changed: Vec<Stamp> = stamps.filter(|stamp| !image.jars.contains(stamp)).collect();
        if !changed.is_empty() {
            edits.loss += read * METHODS_PER_READ;
            edits.state ^= hash(&postcard::to_stdvec(&changed).expect("plain data"));
        }
    }
    (edits.loss > 0).then_some(Lack::Freshness(edits))
}

fn prepared_methods(class: ClassRef) -> usize {
    class.methods.pointers().filter(|method| method.is_prepared()).count()
}

/// Notes the lack for later runs, and returns whether the time has come to mend it.
pub fn is_due(session: &Session, lack: &Lack) -> io::Result<bool> {
    let (ledger, key) = (Ledger::open(&session.store)?, &session.keys.program);
    let restored_methods = session.restored.as_ref().map_or(0, |image| image.methods);
    Ok(match lack {
        Lack::Contents => true,
        Lack::Fit => ledger.count(key, 1, RUNS_OF_A_HABIT),
        Lack::Image => deserves_first_image(session, &ledger, restored_methods),
        // The next edit would make a new image as stale as this one.
        Lack::Freshness(Edits { loss, state }) => {
            ledger.count(&format!("{key} edits {state}"), 1, RUNS_WITHOUT_EDITS)
                || ledger.count(&format!("{key} loss"), *loss, restored_methods * LOSS_PER_BUILD)
        }
    })
}

/// A real program with nothing to borrow gets an image at once. Any other image is a speculation that the program will
/// run again, and often enough to repay it. Past an allowance for those, the program has to show that it does.
fn deserves_first_image(session: &Session, ledger: &Ledger, restored_methods: u64) -> bool {
    let prepared = counters::METHODS_PREPARED.get();
    let gains_little = session.restored.is_some() && prepared < FEW_METHODS;
    let own_classes = registry().classes().filter(|class| class.is_cacheable() && !class.loader.is_boot());
    let is_slight = gains_little || own_classes.map(prepared_methods).sum::<usize>() < FEW_OWN_METHODS;
    if !is_slight && session.loan.is_none() {
        return true;
    }
    let size = restored_methods + prepared;
    let is_affordable = ledger.can_afford(size);
    let runs = match (is_affordable, is_slight) {
        (true, _) if !gains_little => 1,
        (true, _) | (false, false) => 2,
        (false, true) => RUNS_OF_A_HABIT,
    };
    let is_due = ledger.count(&session.keys.program, 1, runs);
    if is_due && is_affordable {
        ledger.spend(size);
    }
    is_due
}
