import { type Infer, identifier, integer, record } from '../../runtime/codec/shape';

/** How often a warehouse's stock fell in one way, and how many shipments then took the same units off again. */
const matchedFalls = record('MatchedFalls', { falls: integer, matches: integer });
export const feedEvidence = record('FeedEvidence', { shipments: integer, count: matchedFalls, loss: matchedFalls });
export type FeedEvidence = Infer<typeof feedEvidence>;

/** What the ledger's partitions tell one another about a whole warehouse. */
export const feedMessages = {
  /** Broadcast when a warehouse in the settings first sends a count or an increment. */
  warehouseReported: { warehouse: identifier },
  /** Sent to the partition that owns the warehouse's name, which raises `feed_mismatch`. */
  feedEvidence: { warehouse: identifier, evidence: feedEvidence },
};
