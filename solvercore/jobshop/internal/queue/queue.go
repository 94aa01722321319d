// Package queue is the priority queue of the dispatchers. Unlike container/heap, it allocates nothing for an entry.
package queue

// Entry orders by key, then by item.
type Entry struct {
	Key  int64
	Item int
}

func (a Entry) before(b Entry) bool { return a.Key < b.Key || a.Key == b.Key && a.Item < b.Item }

// Queue is a binary heap with the least entry first. The zero value is empty.
type Queue []Entry

// Push adds an entry.
func (q *Queue) Push(key int64, item int) {
	*q = append(*q, Entry{key, item})
	q.siftUp(len(*q) - 1)
}

// Pop removes the least entry.
func (q *Queue) Pop() Entry { return q.Remove(0) }

// Remove takes out the entry at an index.
func (q *Queue) Remove(at int) Entry {
	heap := *q
	removed, last := heap[at], len(heap)-1
	// The hole sinks to a leaf, and the last entry fills it.
	for child := 2*at + 1; child < last; child = 2*at + 1 {
		if child+1 < last && heap[child+1].before(heap[child]) {
			child++
		}
		heap[at], at = heap[child], child
	}
	heap[at] = heap[last]
	*q = heap[:last]
	if at < last {
		q.siftUp(at)
	}
	return removed
}

func (q *Queue) siftUp(at int) {
	heap := *q
	for ; at > 0 && heap[at].before(heap[(at-1)/2]); at = (at - 1) / 2 {
		heap[at], heap[(at-1)/2] = heap[(at-1)/2], heap[at]
	}
}
