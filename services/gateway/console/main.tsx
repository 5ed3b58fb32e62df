/*! Includes Preact (c) Jason Miller, TanStack Query (c) Tanner Linsley and uPlot (c) Leon Sorokin, under the MIT licence. */
import './parts/theme.css';
import { QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { startRouter } from './parts/address';
import { queries } from './parts/use-api';
import { App } from './shell/app';

startRouter();
render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
  document.getElementById('console') ?? document.body,
);
