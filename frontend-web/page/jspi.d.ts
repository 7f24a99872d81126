// JavaScript Promise Integration, which TypeScript's own library lacks.
declare namespace WebAssembly {
    class Suspending {
        constructor(wait: () => Promise<unknown>);
    }
    function promising(exported: unknown): (...numbers: number[]) => Promise<number>;
}
