/**
 * The ledger's own words in an entry's `reason`, by which reports tell one movement from another. Stored entries keep
 * them for ever, so they must never be reworded.
 */
export const REASONS = {
  counted: 'counted',
  rebased: 'rebased on later movements',
  stale: 'discarded: stock has moved since',
  inCount: 'already in a count',
  undone: 'undid the count of',
  picked: 'picked',
  putBack: 'put back after a pick',
  shippedAsPicked: 'the shipped units had been picked',
  pickCorrected: 'pick corrected',
  pickReported: 'the warehouse reports the pick',
  takenTwice: 'taken off twice before reportsPicks was set',
  shipmentCorrected: 'shipment corrected',
  writtenOff: 'cancelled and written off',
  writeOffCorrected: 'write-off corrected',
  returnCorrected: 'return corrected',
  announcementEnded: 'the announcement of a return ended',
  dispatched: 'dispatched',
  byTransfer: 'by transfer',
  lostInTransit: 'lost in transit',
  merged: 'merged with its other name',
} as const;
