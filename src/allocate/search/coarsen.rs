//! Clusters groups that share slices into fewer, larger groups: one level of the multilevel start.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::graph::{Graph, GroupId, Places, SliceRank};
use crate::allocate::chance::Chance;

/// A slice with more readers than this is judged by a sample of them.
const SAMPLE: usize = 48;

/// Coarsening stops at this many groups for each core; with fewer, the first placement has too little choice.
const GROUPS_PER_CORE: usize = 16;

pub struct Level {
    pub graph: Arc<Graph>,
    /// For each group of the level below, its group here.
    parents: IndexVec<GroupId, GroupId>,
    /// For each slice, how many handlers read it in each of its readers. Without this, a slice that one stray
    /// handler needs would pull two clusters together as hard as one that they are both built on.
    strengths: IndexVec<SliceRank, Vec<f64>>,
    /// The handlers in each group.
    sizes: IndexVec<GroupId, f64>,
}

impl Level {
    pub fn finest(graph: &Arc<Graph>) -> Self {
        let strengths = graph.readers.iter().map(|readers| vec![1.0; readers.len()]).collect();
        Self { graph: graph.clone(), parents: IndexVec::new(), strengths, sizes: index_vec![1.0; graph.len()] }
    }

    /// The same allocation, for the level below.
    pub fn project(&self, places: &Places) -> Places {
        self.parents.iter().map(|&parent| places[parent]).collect()
    }

    /// The next level, unless this one is small enough to place or will not shrink.
    pub fn coarser(&self, chance: &mut Chance) -> Option<Self> {
        let graph = &self.graph;
        let enough = graph.cores.len() * GROUPS_PER_CORE;
        if graph.len() <= enough {
            return None;
        }
        let leaders = self.cluster(enough.max(graph.len() / 3), chance);
        let mut ids: IndexVec<GroupId, Option<GroupId>> = index_vec![None; graph.len()];
        let mut groups: IndexVec<GroupId, (Vec<SliceRank>, f64)> = IndexVec::new();
        let (mut parents, mut sizes) = (IndexVec::new(), IndexVec::new());
        for group in graph.ids() {
            let parent = *ids[leaders[group]].get_or_insert_with(|| {
                sizes.push(0.0);
                groups.push(Default::default())
            });
            groups[parent].0.extend(graph.slices(group));
            groups[parent].1 += graph.weight(group);
            sizes[parent] += self.sizes[group];
            parents.push(parent);
        }
        if groups.len() as f64 > 0.9 * graph.len() as f64 {
            return None;
        }
        let coarse = graph.regrouped(groups.into_iter());
        let mut sums: IndexVec<GroupId, f64> = index_vec![0.0; coarse.len()];
        let strengths = coarse.readers.iter_enumerated().map(|(slice, readers)| {
            for (&group, strength) in graph.readers[slice].iter().zip(&self.strengths[slice]) {
                sums[parents[group]] += strength;
            }
            readers.iter().map(|&reader| std::mem::take(&mut sums[reader])).collect()
        });
        Some(Self { strengths: strengths.collect(), graph: Arc::new(coarse), parents, sizes })
    }

    /// Joins each group to the cluster that it shares most with, until `target` clusters are left.
    /// Returns each group's leader.
    fn cluster(&self, target: usize, chance: &mut Chance) -> IndexVec<GroupId, GroupId> {
        let graph = &self.graph;
        let heaviest = graph.ids().map(|g| graph.weight(g)).sum::<f64>() / graph.cores.len() as f64 / 2.0;
        // A slice that everything reads says little about who belongs together. The root keeps one fast slice
        // from drowning the evidence of several slow ones.
        let pull = |(&rate, strengths): (&f64, &Vec<f64>)| libm::cbrt(rate) / strengths.iter().sum::<f64>();
        let pulls: IndexVec<SliceRank, f64> = graph.rates.iter().zip(&self.strengths).map(pull).collect();
        let mut leaders: IndexVec<GroupId, GroupId> = graph.ids().collect();
        let mut weights: IndexVec<GroupId, f64> = graph.ids().map(|g| graph.weight(g)).collect();
        let mut sizes = self.sizes.clone();
        let mut ratings: IndexVec<GroupId, f64> = index_vec![0.0; graph.len()];
        let (mut rated, mut left) = (Vec::new(), graph.len());
        for group in chance.order(graph.len()).into_iter().map(GroupId::new) {
            if left <= target || sizes[group] > self.sizes[group] {
                continue;
            }
            for &slice in graph.slices(group) {
                let (readers, strengths) = (&graph.readers[slice], &self.strengths[slice]);
                let pull = pulls[slice] * readers.binary_search(&group).map_or(0.0, |i| strengths[i]);
                let stride = readers.len().div_ceil(SAMPLE);
                for i in (chance.below(stride)..readers.len()).step_by(stride).filter(|&i| readers[i] != group) {
                    let leader = leaders[readers[i]];
                    if ratings[leader] == 0.0 {
                        rated.push(leader);
                    }
                    ratings[leader] += pull * strengths[i];
                }
            }
            let mut best = (group, 0.0);
            for leader in rated.drain(..) {
                let rating = std::mem::take(&mut ratings[leader]) / sizes[leader];
                if rating > best.1 && weights[leader] + weights[group] <= heaviest {
                    best = (leader, rating);
                }
            }
            if best.0 != group {
                leaders[group] = best.0;
                weights[best.0] += graph.weight(group);
                sizes[best.0] += self.sizes[group];
                left -= 1;
            }
        }
        leaders
    }
}
