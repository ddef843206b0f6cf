//! The heaviest weights on faces under which none of some known patches weighs more than 1.
//!
//! This linear program is solved roughly, by the method of multipliers with one weight changed at a
//! time. A rough answer can weaken the bound but not break it, since `pricing` proves the weights.

/// Each weight is set this many times in a solve. A solve goes on from where the last one stopped.
const SWEEPS: usize = 60;
/// This many visits to a patch cost as much as one of `pricing`'s steps of work.
const VISITS_A_STEP: usize = 8;
/// A weight below this is dropped, as it slows the proof more than it adds to the bound.
const LEAST_WEIGHT: f64 = 2e-3;

/// Faces are known here by their places in the region.
pub(super) struct Packing {
    weights: Vec<f64>,
    /// For each face, the patches that limit its weight. A face that is barred has None.
    patches_of: Vec<Option<Vec<usize>>>,
    patches: Vec<Constraint>,
    pub work: usize,
}

struct Constraint {
    /// The sum of the weights of the patch's faces.
    load: f64,
    /// The Lagrange multiplier: how much of this patch the best fractional cover takes.
    share: f64,
}

impl Packing {
    pub fn new(face_count: usize) -> Self {
        let patches_of = vec![Some(Vec::new()); face_count];
        Self { weights: vec![0.0; face_count], patches_of, patches: Vec::new(), work: 0 }
    }

    pub fn add(&mut self, faces: &[u32]) {
        let mut load = 0.0;
        for &face in faces {
            load += self.weights[face as usize];
            self.patches_of[face as usize].iter_mut().for_each(|own| own.push(self.patches.len()));
        }
        self.patches.push(Constraint { load, share: 0.0 });
    }

    /// Gives a face no weight from now on.
    pub fn bar(&mut self, face: usize) {
        let weight = std::mem::take(&mut self.weights[face]);
        let own = self.patches_of[face].take().into_iter().flatten();
        own.for_each(|at| self.patches[at].load -= weight);
    }

    /// An estimate of the best sum of weights. More patches can only lower it.
    pub fn value(&self) -> f64 {
        self.patches.iter().map(|patch| patch.share).sum()
    }

    /// Weights under which every known patch weighs at most 1. Each face must be in some patch.
    pub fn solve(&mut self) -> Vec<f64> {
        let Self { weights, patches_of, patches, work } = self;
        *work += SWEEPS * patches_of.iter().flatten().map(Vec::len).sum::<usize>() / VISITS_A_STEP;
        for _ in 0..SWEEPS {
            for (weight, own) in weights.iter_mut().zip(&*patches_of) {
                let Some(own) = own else { continue };
                let pressures = own.iter().map(|&at| patches[at].share + patches[at].load - 1.0);
                let step = balancing_step(pressures, -*weight);
                if step != 0.0 {
                    *weight += step;
                    own.iter().for_each(|&at| patches[at].load += step);
                }
            }
            patches.iter_mut().for_each(|it| it.share = (it.share + it.load - 1.0).max(0.0));
        }
        let within_limits = |(&weight, own): (&f64, &Option<Vec<usize>>)| {
            let load = own.iter().flatten().map(|&at| patches[at].load).fold(0.0, f64::max);
            if weight < LEAST_WEIGHT { 0.0 } else { weight / load }
        };
        weights.iter().zip(&*patches_of).map(within_limits).collect()
    }
}

/// The step, of at least `least`, at which the positive ones of the raised `pressures` add up to 1.
///
/// The sum is convex and piecewise linear in the step. So Newton's method, from above, drops a term with
/// each step until it lands on the answer.
fn balancing_step(pressures: impl Iterator<Item = f64> + Clone, least: f64) -> f64 {
    let positive = |step: f64| {
        let raised = pressures.clone().map(|pressure| pressure + step).filter(|&it| it > 0.0);
        raised.fold((0.0, 0), |(sum, count), it| (sum + it, count + 1))
    };
    if positive(least).0 >= 1.0 {
        return least;
    }
    let (mut step, mut terms) = (1.0 - pressures.clone().fold(f64::MIN, f64::max), usize::MAX);
    loop {
        let (sum, count) = positive(step);
        if count >= terms {
            return step;
        }
        (step, terms) = (step - (sum - 1.0) / count as f64, count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_of_five_that_is_covered_by_pairs_weighs_two_and_a_half() {
        let mut packing = Packing::new(5);
        (0..5).for_each(|face| packing.add(&[face, (face + 1) % 5]));
        let settled = |packing: &mut Packing| (0..10).map(|_| packing.solve()).last().unwrap();
        let weights = settled(&mut packing);
        assert!(weights.iter().all(|weight| (weight - 0.5).abs() < 1e-2), "{weights:?}");
        packing.bar(0);
        let weights = settled(&mut packing);
        assert!(weights[0] == 0.0 && (weights.iter().sum::<f64>() - 2.0).abs() < 1e-2);
    }
}
