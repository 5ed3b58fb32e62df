import { publishedSettings } from '../../client/admin/settings';
import { REPORTS } from '../../client/reports';
import { scopeOf } from '../../client/reports/scope';

/** A report of a sandbox, as the command would ask for it. */
export async function reportOn(sandbox, name, options = {}) {
  const { connection, clock } = sandbox;
  const settings = await sandbox.run(publishedSettings(connection));
  return sandbox.run(REPORTS[name].summary(connection, scopeOf(name, options, settings, clock.now()), 1000));
}

/** Each row's figures that are not 0, by its SKU and warehouse. */
export function figuresOf({ rows }) {
  return Object.fromEntries(
    rows.map(({ sku, warehouse, ...figures }) => [
      `${sku} ${warehouse}`,
      Object.fromEntries(Object.entries(figures).filter(([, units]) => units !== 0)),
    ]),
  );
}
