//! The threads that sleep on the monitors of one bucket of identity hashes.
//!
//! They are ordered by hash, then by state, then by arrival. So finding a monitor's next sleeper, or a
//! given one, takes logarithmic time however many there are, on that monitor or on others.

use std::collections::BTreeMap;

use super::{Contender, Ref, Thread};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// In `Object.wait`, and not yet notified.
    Waiting,
    /// Wants the lock.
    Blocked,
    /// Has been woken to compete for the lock, but has not run yet.
    Heir,
    /// As `Blocked` and `Heir`, for a thread without a carrier.
    Unmounted,
    UnmountedHeir,
}

#[derive(Clone, Copy)]
pub enum Sleeper {
    /// A platform thread, or the carrier of a virtual thread that is pinned.
    Thread(&'static Thread),
    Unmounted(&'static Contender),
}

impl Sleeper {
    fn monitor(self) -> Option<Ref> {
        match self {
            Self::Thread(thread) => thread.blocked_on(),
            Self::Unmounted(contender) => Some(contender.monitor()),
        }
    }
}

/// A sleeper's place in line, which it keeps when its state changes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

pub struct Sleepers {
    threads: BTreeMap<(i32, State, Ticket), Sleeper>,
    tickets_issued: u64,
}

/// Each method takes the object's identity hash, which does not change when the object moves.
impl Sleepers {
    pub const fn new() -> Self {
        Self { threads: BTreeMap::new(), tickets_issued: 0 }
    }

    /// A thread's `blocked_on` must be the object for as long as it is here.
    pub fn add(&mut self, hash: i32, state: State, sleeper: Sleeper) -> Ticket {
        self.tickets_issued += 1;
        let ticket = Ticket(self.tickets_issued);
        self.threads.insert((hash, state, ticket), sleeper);
        ticket
    }

    pub fn contains(&self, hash: i32, state: State, ticket: Ticket) -> bool {
        self.threads.contains_key(&(hash, state, ticket))
    }

    pub fn remove(&mut self, hash: i32, state: State, ticket: Ticket) -> Option<Sleeper> {
        self.threads.remove(&(hash, state, ticket))
    }

    /// The object's longest sleeper in that state.
    pub fn first(&self, hash: i32, state: State, object: Ref) -> Option<Ticket> {
        let mut same_hash = self.threads.range((hash, state, Ticket(0))..=(hash, state, Ticket(u64::MAX)));
        same_hash.find(|(_, sleeper)| sleeper.monitor() == Some(object)).map(|(&(_, _, ticket), _)| ticket)
    }

    /// Moves the object's longest sleeper in state `from` on to the next, and returns it.
    pub fn advance(&mut self, hash: i32, object: Ref, from: State) -> Option<Sleeper> {
        let ticket = self.first(hash, from, object)?;
        let sleeper = self.remove(hash, from, ticket)?;
        let to = match (from, sleeper) {
            (State::Waiting, Sleeper::Thread(_)) => State::Blocked,
            (State::Waiting, Sleeper::Unmounted(_)) => State::Unmounted,
            (_, Sleeper::Thread(_)) => State::Heir,
            (_, Sleeper::Unmounted(_)) => State::UnmountedHeir,
        };
        self.threads.insert((hash, to, ticket), sleeper);
        Some(sleeper)
    }
}
