import './shell.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { SECTIONS, sectionOf } from '../pages';
import { hrefOf, useAddress } from '../parts/address';
import { Dialogs } from '../parts/dialog';
import { setTimeZone, timeZone } from '../parts/format';
import { Heading } from '../parts/layout';
import { Toasts } from '../parts/toast';
import { useApi } from '../parts/use-api';
import { OutOfDate } from './out-of-date';
import { SearchBox } from './search-box';
import { useKeptPlace } from './use-kept-place';

const SETTINGS_MS = 60_000;

export function App(): VNode {
  const address = useAddress();
  const [menuOpen, setMenuOpen] = useState(false);
  const status = useApi('/v1/status', {}, { everyMs: SETTINGS_MS }).data;
  if (status) setTimeZone(status.timeZone);
  const section = sectionOf(address.page);
  const Page = section?.pages[address.page] ?? NoSuchPage;
  useKeptPlace(address);
  useLayoutEffect(() => {
    document.title = section ? `${section.title} · Stockline` : 'Stockline';
  }, [section]);
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to the page
      </button>
      <header>
        <a class="brand" href={hrefOf('')}>
          <img src="console/logo.svg" alt="" />
          <span>Stockline</span>
        </a>
        <div class="search-slot">
          <SearchBox />
        </div>
        <button type="button" class="menu" aria-expanded={menuOpen} onClick={() => setMenuOpen(!menuOpen)}>
          Menu
        </button>
      </header>
      <nav class={menuOpen ? 'sections open' : 'sections'} aria-label="Sections">
        {SECTIONS.map(({ title, pages, Count, startsGroup }) => (
          <a
            key={title}
            href={hrefOf(Object.keys(pages)[0] ?? '')}
            class={startsGroup ? 'starts-group' : undefined}
            aria-current={title === section?.title && 'page'}
            onClick={() => setMenuOpen(false)}
          >
            {title}
            {Count && <Count />}
          </a>
        ))}
        <p>Times are in {timeZone()}.</p>
      </nav>
      <main class="stack" tabIndex={-1}>
        <Page key={address.visit} />
      </main>
      <OutOfDate />
      <Toasts />
      <Dialogs />
    </div>
  );
}

function NoSuchPage(): VNode {
  return <Heading title="There is no such page" />;
}
