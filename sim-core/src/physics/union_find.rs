//! Disjoint sets of rows, from which islands are found.

/// Each row's parent is itself or an earlier row, so a set's root is its first row.
pub(super) struct UnionFind<'a>(&'a mut [u32]);

impl<'a> UnionFind<'a> {
    /// Each row starts in a set of its own.
    pub fn new(parents: &'a mut [u32]) -> Self {
        parents.iter_mut().zip(0..).for_each(|(parent, row)| *parent = row);
        Self(parents)
    }

    /// Goes on from some sets, in which each row's parent is itself or an earlier row.
    pub fn resume(parents: &'a mut [u32]) -> Self {
        Self(parents)
    }

    #[inline]
    pub fn root(&mut self, mut row: usize) -> usize {
        while self.0[row] as usize != row {
            self.0[row] = self.0[self.0[row] as usize];
            row = self.0[row] as usize;
        }
        row
    }

    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// Every row's root.
    pub fn roots(&mut self) -> &[u32] {
        (0..self.0.len()).for_each(|row| self.0[row] = self.0[self.0[row] as usize]);
        self.0
    }
}
