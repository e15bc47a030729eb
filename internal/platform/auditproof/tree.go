// Package auditproof has the formats of the audit log's transparency log, and verifies one through the API.
//
// Each service keeps a Merkle tree, as RFC 6962 defines it, with a leaf for each of its events.
// It signs the tree's size and root hash in a checkpoint. Nothing here needs a database or a secret to verify.
package auditproof

import (
	"crypto/sha256"
	"errors"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// Tree is as much of a Merkle tree as adding a leaf needs. The zero Tree is empty.
type Tree struct {
	size int64
	// edge has the hash of each complete subtree, the largest first: one for each bit that is set in size.
	edge []tlog.Hash
}

// ResumeTree returns the tree that had this Size and Edge.
func ResumeTree(size int64, edge []byte) (*Tree, error) {
	if size < 0 || len(edge) != bits.OnesCount64(uint64(size))*tlog.HashSize {
		return nil, errors.New("the tree's hashes do not fit its size")
	}
	tree := &Tree{size: size}
	for hash := range slices.Chunk(edge, tlog.HashSize) {
		tree.edge = append(tree.edge, tlog.Hash(hash))
	}
	return tree, nil
}

// Size is the number of leaves.
func (t *Tree) Size() int64 { return t.size }

// Edge returns what must be stored to resume the tree.
func (t *Tree) Edge() []byte {
	edge := make([]byte, 0, len(t.edge)*tlog.HashSize)
	for _, hash := range t.edge {
		edge = append(edge, hash[:]...)
	}
	return edge
}

// Add appends a leaf.
func (t *Tree) Add(leaf Leaf) {
	hash := tlog.RecordHash(leaf[:])
	// Two subtrees of one size join, as ones carry in a binary sum.
	for size := t.size; size%2 == 1; size /= 2 {
		last := len(t.edge) - 1
		hash = tlog.NodeHash(t.edge[last], hash)
		t.edge = t.edge[:last]
	}
	t.edge = append(t.edge, hash)
	t.size++
}

// Root is the hash of the whole tree.
func (t *Tree) Root() tlog.Hash {
	if t.size == 0 {
		return sha256.Sum256(nil)
	}
	last := len(t.edge) - 1
	root := t.edge[last]
	for _, left := range slices.Backward(t.edge[:last]) {
		root = tlog.NodeHash(left, root)
	}
	return root
}
