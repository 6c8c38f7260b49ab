package dev.sluice;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolMXBean;

/** The MXBean of a pool. */
final class PoolMXBeanImpl extends MonitoredMXBeanImpl implements PoolMXBean {

    private final Pool pool;

    PoolMXBeanImpl(Pool pool) {
        super(pool, PoolMXBean.class);
        this.pool = pool;
    }

    @Override
    public boolean isPaused() {
        return pool.isPaused();
    }

    @Override
    public int getCoreThreads() {
        return pool.config().coreThreads();
    }

    @Override
    public int getMaxThreads() {
        return pool.config().maxThreads();
    }

    @Override
    public int getQueueCapacity() {
        return pool.config().queueCapacity();
    }

    @Override
    public int getThreads() {
        return pool.stats().threads();
    }

    @Override
    public void resize(int coreThreads, int maxThreads) {
        pool.reconfigure(settings -> settings.coreThreads(coreThreads).maxThreads(maxThreads));
    }

    @Override
    public void pause() {
        pool.pause();
    }

    @Override
    public void resume() {
        pool.resume();
    }

    @Override
    public String dump() {
        return pool.dump().toString();
    }
}
