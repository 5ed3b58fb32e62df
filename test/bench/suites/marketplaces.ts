import { execFileSync } from 'node:child_process';
import { trade } from '../../connector/trading';
import { STAND_INS } from '../../stand-ins';
import { amount, type Figure } from '../harness/figures';
import { note, type Suite, scaled } from '../harness/suite';
import { benchLoad } from '../marketplace-load';

/** Listings a second. Shopify's is for its smallest plan, and Amazon's for feeds. WooCommerce's is the connector's own. */
const STATED_LIMITS = {
  shopify: (100 / 10) * 250,
  woocommerce: 100,
  ebay: (1_500_000 / 86_400) * 4,
  allegro: 2500 / 60,
  amazon: 0.0083 * 25_000,
};

export const marketplaces: Suite = {
  name: 'marketplaces',
  title: "Marketplaces' connectors against their stand-ins, on a virtual clock",
  async run(options) {
    const figures: Figure[] = [];
    const [listings, many] = [scaled(100_000, options, 1000), scaled(1_000_000, options)];
    for (const standIn of STAND_INS) {
      const { name } = standIn.marketplace;
      const { scanSeconds, perSecond, zeroSeconds, faults } = await benchLoad(standIn, listings);
      figures.push(
        { label: `${name}: finding ${amount(listings)} listings`, unit: 's', value: scanSeconds },
        {
          label: `Setting them, against ${amount(STATED_LIMITS[name])} a second`,
          unit: '%',
          value: (100 * perSecond) / STATED_LIMITS[name],
          atLeast: 90,
        },
        { label: 'A zero, in the middle of that', unit: 's', value: zeroSeconds, atMost: 10 },
        { label: 'Requests past a limit, or not valid', unit: '', value: faults, atMost: 0 },
      );
    }
    const child = [...process.execArgv, require.resolve('../marketplace-load'), String(many)];
    const { peakMb } = JSON.parse(String(execFileSync(process.execPath, child)));
    figures.push({ label: `Peak memory with ${amount(many)} listings`, unit: 'MB', value: peakMb, atMost: 500 });

    const trial = await trade({
      standIns: STAND_INS,
      skus: scaled(2000, options),
      minutes: scaled(60, options, 5),
      seed: 1,
    });
    for (const fault of trial.faults) note(fault);
    const label = `Oversold, of ${amount(trial.lines)} lines sold through ${trial.kills} kills and ${trial.cuts} cuts`;
    return [
      ...figures,
      { label, unit: '%', value: (100 * trial.oversold) / trial.lines, atMost: 0.3 },
      { label: 'Listings, bookings and refunds that ended wrong', unit: '', value: trial.faults.length, atMost: 0 },
    ];
  },
};
