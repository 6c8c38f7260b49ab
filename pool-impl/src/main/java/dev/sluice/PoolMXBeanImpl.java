package dev.sluice;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolMXBean;
import dev.sluice.api.internal.SettingsParser;
import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** The MXBean of a pool, registered until the pool terminates. */
final class PoolMXBeanImpl extends StandardMBean implements PoolMXBean {

    private final Pool pool;

    private PoolMXBeanImpl(Pool pool) {
        super(PoolMXBean.class, true);
        this.pool = pool;
    }

    /** A second live pool of one name, as while the first drains, gets {@code instance=2}. */
    static ObjectName register(PoolImpl pool) {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (int instance = 1; ; instance++) {
            try {
                ObjectName name = new ObjectName("dev.sluice:type=Pool,name=" + ObjectName.quote(pool.name())
                        + (instance == 1 ? "" : ",instance=" + instance));
                server.registerMBean(new PoolMXBeanImpl(pool), name);
                pool.atTermination(() -> unregister(server, name));
                return name;
            } catch (InstanceAlreadyExistsException taken) {
                // The next number may be free.
            } catch (JMException e) {
                throw new IllegalStateException("Pool \"" + pool.name() + "\" could not be registered with JMX", e);
            }
        }
    }

    private static void unregister(MBeanServer server, ObjectName name) {
        try {
            server.unregisterMBean(name);
        } catch (InstanceNotFoundException e) {
            // The application has unregistered it already.
        } catch (JMException e) {
            throw new IllegalStateException(name + " could not be unregistered", e);
        }
    }

    /** Without this, a JMX console calls the parameters p0 and p1. */
    @Override
    protected String getParameterName(MBeanOperationInfo operation, MBeanParameterInfo parameter, int position) {
        return operation.getName().equals("reconfigure") ? "settings" : position == 0 ? "coreThreads" : "maxThreads";
    }

    @Override
    public String getName() {
        return pool.name();
    }

    @Override
    public String getState() {
        return pool.state().name();
    }

    @Override
    public boolean isPaused() {
        return pool.isPaused();
    }

    @Override
    public Map<String, String> getSettings() {
        return pool.config().toSettings();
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
    public int getLimit() {
        return pool.stats().limit();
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
    public int getActive() {
        return pool.stats().active();
    }

    @Override
    public int getQueued() {
        return pool.stats().queued();
    }

    @Override
    public long getCompleted() {
        return pool.stats().completed();
    }

    @Override
    public long getFailed() {
        return pool.stats().failed();
    }

    @Override
    public long getRejected() {
        return pool.stats().rejected();
    }

    @Override
    public void resize(int coreThreads, int maxThreads) {
        pool.reconfigure(settings -> settings.coreThreads(coreThreads).maxThreads(maxThreads));
    }

    @Override
    public void reconfigure(String settings) {
        Map<String, String> byName = SettingsParser.split(settings);
        pool.reconfigure(current -> current.settings(byName));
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
