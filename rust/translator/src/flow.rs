//! Dominators and loops of a control-flow graph, whether of bytecode or of the IR. Node 0 is the entry.

use crate::limits;

const NONE: usize = usize::MAX;

pub struct Flow {
    /// The reachable nodes. Only a loop's back edges go backwards, and each loop is one run that starts at its header.
    pub order: Vec<usize>,
    pub predecessors: Vec<Vec<usize>>,
    position: Vec<usize>,
    dominator: Vec<usize>,
    /// For a loop's header, the position after the loop.
    loop_end: Vec<usize>,
    /// Each node's run in a walk of the dominator tree.
    dominated: Vec<(usize, usize)>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Tangle {
    /// A loop has more than one entry.
    Irreducible,
    TooDeep,
}

impl Flow {
    pub fn new(successors: &[Vec<usize>]) -> Result<Self, Tangle> {
        let count = successors.len();
        let order = reverse_postorder(successors);
        let mut predecessors = vec![Vec::new(); count];
        for &from in &order {
            successors[from].iter().for_each(|&to| predecessors[to].push(from));
        }
        let position = positions(&order, count);
        let mut flow = Self {
            order,
            predecessors,
            position,
            loop_end: vec![NONE; count],
            dominator: Vec::new(),
            dominated: Vec::new(),
        };
        flow.find_dominators();
        flow.gather_loops()?;
        Ok(flow)
    }

    pub fn position(&self, node: usize) -> usize {
        self.position[node]
    }

    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (start, end) = self.dominated[above];
        (start..end).contains(&self.dominated[below].0)
    }

    /// The node itself, and then each that dominates it, nearest first.
    pub fn dominators(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| Some(self.dominator[node]).filter(|&above| above != NONE))
    }

    /// The nodes of the loop that this one heads, if it heads one.
    pub fn loop_at(&self, header: usize) -> Option<&[usize]> {
        (self.loop_end[header] != NONE).then(|| &self.order[self.position[header]..self.loop_end[header]])
    }

    pub fn is_in_loop(&self, header: usize, node: usize) -> bool {
        self.loop_end[header] != NONE && (self.position[header]..self.loop_end[header]).contains(&self.position[node])
    }

    /// One pass over the forward edges is enough for a reducible graph, and shows up any other.
    fn find_dominators(&mut self) {
        let count = self.position.len();
        let mut parent = vec![NONE; count];
        for &node in &self.order[1..] {
            let earlier = self.predecessors[node].iter().rev().filter(|&&it| self.position[it] < self.position[node]);
            let common = earlier.copied().reduce(|mut a, mut b| {
                while a != b {
                    if self.position[a] > self.position[b] { a = parent[a] } else { b = parent[b] }
                }
                a
            });
            parent[node] = common.unwrap_or(0);
        }
        let mut size = vec![1; count];
        for &node in self.order[1..].iter().rev() {
            size[parent[node]] += size[node];
        }
        self.dominated = vec![(NONE, NONE); count];
        self.dominated[0] = (0, size[0]);
        let mut next = vec![1; count];
        for &node in &self.order[1..] {
            let start = next[parent[node]];
            next[parent[node]] += size[node];
            next[node] = start + 1;
            self.dominated[node] = (start, start + size[node]);
        }
        self.dominator = parent;
    }

    fn gather_loops(&mut self) -> Result<(), Tangle> {
        // The positions of the headers around each node, outermost first.
        let mut nests: Vec<Vec<usize>> = vec![Vec::new(); self.position.len()];
        let mut sizes = Vec::new();
        for (at, &header) in self.order.iter().enumerate() {
            let mut open: Vec<_> =
                self.predecessors[header].iter().copied().filter(|&it| self.position[it] >= at).collect();
            if open.iter().any(|&latch| !self.dominates(header, latch)) {
                return Err(Tangle::Irreducible);
            }
            let mut size = 0;
            while let Some(node) = open.pop() {
                if nests[node].last() != Some(&at) {
                    nests[node].push(at);
                    size += 1;
                    if nests[node].len() > limits::LOOP_DEPTH {
                        return Err(Tangle::TooDeep);
                    }
                    if node != header {
                        open.extend(&self.predecessors[node]);
                    }
                }
            }
            if size > 0 {
                sizes.push((header, size));
            }
        }
        for &node in &self.order {
            nests[node].push(self.position[node]);
        }
        self.order.sort_by(|&a, &b| nests[a].cmp(&nests[b]));
        self.position = positions(&self.order, self.position.len());
        for (header, size) in sizes {
            self.loop_end[header] = self.position[header] + size;
        }
        Ok(())
    }
}

fn positions(order: &[usize], count: usize) -> Vec<usize> {
    let mut position = vec![NONE; count];
    order.iter().enumerate().for_each(|(at, &node)| position[node] = at);
    position
}

/// Of a node's successors, the first comes first.
fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut seen = vec![false; successors.len()];
    seen[0] = true;
    let mut order = Vec::new();
    let mut path = vec![(0, successors[0].iter().rev())];
    while let Some((node, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| !seen[next]) {
            seen[next] = true;
            path.push((next, successors[next].iter().rev()));
        } else {
            order.push(*node);
            path.pop();
        }
    }
    order.reverse();
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_one_run_before_its_exit() {
        let flow = Flow::new(&[vec![1], vec![2, 3], vec![], vec![4], vec![4, 1]]).unwrap();
        assert_eq!(flow.order, [0, 1, 3, 4, 2]);
        assert_eq!(flow.loop_at(1), Some(&[1, 3, 4][..]));
        assert_eq!(flow.loop_at(4), Some(&[4][..]));
        assert!(flow.dominates(1, 2) && !flow.dominates(3, 2));
    }

    #[test]
    fn a_loop_with_two_entries_is_refused() {
        assert_eq!(Flow::new(&[vec![1, 2], vec![2], vec![1]]).err(), Some(Tangle::Irreducible));
    }
}
