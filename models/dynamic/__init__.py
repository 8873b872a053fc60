"""Team strengths that drift, followed by a Kalman filter."""

from pitchcast.models.dynamic.adjustments import Adjustment
from pitchcast.models.dynamic.outlook import Outlook, TeamOutlook
from pitchcast.models.dynamic.strength import DynamicStrength

__all__ = ["Adjustment", "DynamicStrength", "Outlook", "TeamOutlook"]
