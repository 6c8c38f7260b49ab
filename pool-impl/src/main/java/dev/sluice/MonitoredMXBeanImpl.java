package dev.sluice;

import dev.sluice.api.Monitored;
import dev.sluice.api.MonitoredMXBean;
import dev.sluice.api.internal.SettingsParser;
import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** The MXBean of a lane, a keyed executor or a limiter, and the part of a pool's that they share. */
class MonitoredMXBeanImpl extends StandardMBean implements MonitoredMXBean {

    private final Monitored shown;

    MonitoredMXBeanImpl(Monitored shown, Class<? extends MonitoredMXBean> type) {
        super(type, true);
        this.shown = shown;
    }

    /** A second live executor of one name, as while the first drains, gets {@code instance=2}. */
    final ObjectName register(String type) {
        for (int instance = 1; ; instance++) {
            try {
                ObjectName name = new ObjectName("dev.sluice:type=" + type + ",name=" + ObjectName.quote(shown.name())
                        + (instance == 1 ? "" : ",instance=" + instance));
                ManagementFactory.getPlatformMBeanServer().registerMBean(this, name);
                return name;
            } catch (InstanceAlreadyExistsException taken) {
                // The next number may be free.
            } catch (JMException e) {
                throw new IllegalStateException(type + " \"" + shown.name() + "\" could not be registered with JMX", e);
            }
        }
    }

    static void unregister(ObjectName name) {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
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
        return shown.name();
    }

    @Override
    public String getState() {
        return shown.state().name();
    }

    @Override
    public Map<String, String> getSettings() {
        return shown.settings();
    }

    @Override
    public int getLimit() {
        return shown.stats().limit();
    }

    @Override
    public int getActive() {
        return shown.stats().active();
    }

    @Override
    public int getQueued() {
        return shown.stats().queued();
    }

    @Override
    public long getCompleted() {
        return shown.stats().completed();
    }

    @Override
    public long getFailed() {
        return shown.stats().failed();
    }

    @Override
    public long getRejected() {
        return shown.stats().rejected();
    }

    @Override
    public void reconfigure(String settings) {
        shown.reconfigure(SettingsParser.split(settings));
    }
}
