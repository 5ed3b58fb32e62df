/**
 * A lot and a `cancel-order` order are all-or-nothing groups: each asks the ledger for several things, and wants all of
 * them or none. Until the group is decided, what it is granted is tentative, and a short line that those units would
 * cover waits for the result. Two groups could then wait for each other, so the ledger tells the younger to give way.
 */

/** `givingWay` waits for units that an older group holds. `deferred` was granted, and has been released meanwhile. */
export type MemberState = 'asked' | 'givingWay' | 'granted' | 'deferred';

/** A group that gives way holds nothing. Once it waits for no older group, it asks again for what it released. */
export function nextSteps<M>(
  members: readonly M[],
  stateOf: (member: M) => MemberState,
): { release: M[]; askAgain: M[] } {
  const inState = (state: MemberState): M[] => members.filter((member) => stateOf(member) === state);
  if (inState('givingWay').length > 0) return { release: inState('granted'), askAgain: [] };
  return { release: [], askAgain: inState('deferred') };
}
