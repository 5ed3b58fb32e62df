import type { Evidence } from '../auditor';
import type { Findings } from '../findings';
import { firstName } from '../traffic/renames';

/** The other checks take both names as one. This one sees that the old name kept nothing, and that both are published. */
export function checkRenames({ expected, output, settings }: Evidence, findings: Findings): void {
  for (const [old, { sameAs }] of expected.catalogue) {
    if (!sameAs || firstName(sameAs) !== old) continue;
    findings.same('balances', `the free units that ${old} kept`, output.free.of(old), 0);
    for (const channel of Object.keys(settings.channels)) {
      const [found, due] = [sameAs, old].map((sku) => output.availability.get(`${channel} ${sku}`)?.available);
      findings.same('availability', `the last availability of ${sameAs} on ${channel}`, found, due);
    }
  }
}
