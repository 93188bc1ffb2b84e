//! The order of the blocks in the code. The commonest edges become fall-throughs (Pettis and Hansen, 1990), which also
//! moves a loop's test to its end, and rare blocks come last.

use super::allocate::Allocation;
use super::program::Program;

/// A chain is rare if it runs less often than this share of the loop that it is in, or of the whole code.
const RARE: f32 = 0.05;

pub struct Layout {
    pub blocks: Vec<usize>,
    /// By block, where a jump to it should go: past any blocks that only jump.
    pub targets: Vec<usize>,
}

pub fn arrange(program: &Program, allocation: &Allocation) -> Layout {
    let blocks = &program.blocks;
    let mut targets: Vec<usize> = (0..blocks.len()).collect();
    for (index, block) in blocks.iter().enumerate().skip(1).rev() {
        let is_empty = block.instructions.len() == 1 && allocation.moves_in(block.instructions.clone()).is_empty();
        if let (&[next], true, None) = (&block.successors[..], is_empty, block.loop_end) {
            targets[index] = targets[next];
        }
    }
    let placed = || (0..blocks.len()).filter(|&index| targets[index] == index);
    let mut edges = Vec::new();
    for from in placed() {
        for &to in &blocks[from].successors {
            // Falling through saves a whole jump, but only the taking of a branch.
            let weight =
                if blocks[from].successors.len() == 1 { blocks[from].frequency * 1.1 } else { blocks[to].frequency };
            edges.push((weight, from, targets[to]));
        }
    }
    edges.sort_by(|one, other| other.0.total_cmp(&one.0));

    let (mut next, mut follows) = (vec![None; blocks.len()], vec![false; blocks.len()]);
    // For the first or last block of a chain, the block at its other end.
    let mut other_end: Vec<usize> = (0..blocks.len()).collect();
    for (weight, from, to) in edges {
        let is_negligible = weight < blocks[from].frequency.max(blocks[to].frequency) * RARE
            && blocks[to].header.is_some()
            && blocks[to].loop_end.is_none();
        if next[from].is_none() && !follows[to] && other_end[from] != to && !is_negligible {
            (next[from], follows[to]) = (Some(to), true);
            let (first, last) = (other_end[from], other_end[to]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    let chain = |first: usize| std::iter::successors(Some(first), |&block| next[block]);
    let is_rare = |block: usize| {
        let around = blocks[block].header.map_or(1.0, |header| blocks[header].frequency);
        blocks[block].frequency < around * RARE
    };
    let mut firsts: Vec<usize> = placed().filter(|&block| !follows[block]).collect();
    firsts.sort_by_cached_key(|&first| (first != 0 && is_rare(first), chain(first).min()));
    Layout { blocks: firsts.into_iter().flat_map(chain).collect(), targets }
}
