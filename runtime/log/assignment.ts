export type Candidate = Readonly<{
  id: string;
  /** The slots that it is working on now. */
  owned: readonly number[];
  /** The slots whose state is on its disk. */
  preferred: readonly number[];
}>;

export type Assignment = Readonly<{
  /** Each member's slots for this round, in ascending order. */
  slots: Map<string, number[]>;
  /** False if a slot is on its way between two members. Assign again once its old owner has let it go. */
  settled: boolean;
}>;

/**
 * Shares out slots so that no member has two more than another, and as few as possible move. A slot that must leave
 * a member goes to nobody in this round, so it never has two owners.
 */
export function assignSlots(slotCount: number, candidates: readonly Candidate[]): Assignment {
  const members = candidates.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const all = Array.from({ length: slotCount }, (_, slot) => slot);
  const target = balance(all, members);
  const slots = new Map<string, number[]>();
  let settled = true;
  for (const member of members) {
    const wanted = all.filter((slot) => target.get(slot) === member);
    const given = wanted.filter(
      (slot) => member.owned.includes(slot) || !members.some((other) => other.owned.includes(slot)),
    );
    settled &&= given.length === wanted.length;
    slots.set(member.id, given);
  }
  return { slots, settled };
}

function balance(all: readonly number[], members: readonly Candidate[]): Map<number, Candidate> {
  const owners = new Map<number, Candidate>();
  const loads = new Map<Candidate, number>();
  const share = Math.floor(all.length / members.length);
  let extras = all.length % members.length;

  const deal = (wishes: (member: Candidate) => readonly number[], limit: number): void => {
    for (const member of members) {
      for (const slot of wishes(member)) {
        const load = loads.get(member) ?? 0;
        if (load >= limit || (load === share && extras === 0)) break;
        if (owners.has(slot) || all[slot] === undefined) continue;
        if (load === share) extras--;
        owners.set(slot, member);
        loads.set(member, load + 1);
      }
    }
  };

  // An owner that must shed slots keeps those that nobody else has on disk.
  const wantedElsewhere = (member: Candidate, slot: number): number =>
    Number(members.some((other) => other !== member && other.preferred.includes(slot)));
  deal((member) => member.owned.toSorted((a, b) => wantedElsewhere(member, a) - wantedElsewhere(member, b)), share + 1);
  deal((member) => member.preferred, share + 1);
  deal(() => all, share);
  deal(() => all, share + 1);
  return owners;
}
